import { closeSync, openSync, rmSync, statfsSync, writeSync } from "node:fs";
import { join } from "node:path";
import { requireProgram } from "../../support/programs";
import { CLI } from "../../support/project.mjs";

const PRIVATE = ["unshare", "--map-root-user", "--mount"];
const MOUNT = 'mount -t tmpfs -o size=8m,mode=700 small "$0"';
const PAGE = 4096;

/**
 * Puts the project's state on a small volume. It is mounted in a private namespace, which
 * every command of the project then enters, so that nothing else on the machine sees it.
 */
export async function onSmallVolume(context, project) {
  requireProgram(context, [...PRIVATE, "sh", "-c", `${MOUNT} && nsenter --version`, project.env.HOME]);
  const folder = join(project.env.PLAN_AUDITOR_HOME, "workspaces");
  const script = `mkdir "$0" && ${MOUNT} && mkdir "$0/tmp" && echo mounted && exec sleep 3600`;
  const holder = project.spawn([script, folder], { program: [...PRIVATE, "sh", "-c"] });
  await holder.printed(/mounted/);
  const { pid } = holder.child;
  const enter = ["nsenter", `--target=${pid}`, "--user", "--mount", "--preserve-credentials", `--wd=${project.root}`];
  const run = (line) => project.ok([line, folder], { program: [...enter, "sh", "-c"] });
  const spawn = project.spawn.bind(project);
  project.spawn = (args, options) =>
    spawn(args, { program: holder.child.killed ? undefined : [...enter, process.execPath, CLI], ...options });

  const filler = `/proc/${pid}/root${folder}/filler`;
  return {
    /** For TMPDIR. */
    temporary: join(folder, "tmp"),
    /** Takes all the space but this many pages. */
    fill(sparePages = 0) {
      const file = openSync(filler, "w");
      writeSync(file, Buffer.alloc(Math.max(0, statfsSync(filler).bavail - sparePages) * PAGE));
      closeSync(file);
    },
    free: () => rmSync(filler),
    makeReadOnly: () => run('mount --bind -o ro "$0" "$0"'),
    makeWritable: () => run('umount --lazy "$0"'),
  };
}
