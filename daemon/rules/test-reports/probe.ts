import { chmodSync, copyFileSync, mkdirSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { basename, delimiter, dirname, join, resolve } from "node:path";
import { packagePath } from "../../../shared/installation";
import { detachProbes } from "./detach";
import { readBounded } from "./files";
import {
  BYTECODE_LINK,
  FIRST_LIST,
  IN_RUNNER,
  KEEP_GOING_FLAG,
  LOG_FOLDER,
  NODE_PROBE,
  PYTHON_FOLDER,
  READS_FOLDER,
  ROOT_FILE,
  SHIM_FOLDER,
  SHIMS_REMOVED,
  SKIP_LIST,
  STARTS_FOLDER,
} from "./protocol";
import { listProgramsToShim } from "./shims";

type Environment = Record<string, string>;

export interface ProbedCommand {
  argv: string[];
  env: Environment;
  /** The real path of the command's working folder. */
  root: string;
  /** An empty private folder outside `root`, for this run alone. */
  dir: string;
  /** The check's JUnit XML files, which take the place of any probe. */
  report: string | undefined;
  /** Asks runners not to stop at the first failure. */
  keepGoing: boolean;
  selection?: Selection | undefined;
  /** Where the pytest probe keeps compiled code between runs, if it may. */
  bytecodeFolder?: string | undefined;
}

/** The test files to leave out, and those to start with, as a report names them. */
export interface Selection {
  skip: string[];
  first: string[];
}

const PYTEST_PLUGIN = "plan_auditor_probe";
/** pip takes this name for a part of the standard library, and so leaves it out of `pip list` and `pip freeze`. */
const PYTEST_DISTRIBUTION = "wsgiref";
const SHIM_HELPERS: Record<string, string[]> = { go: ["go-exec.sh", "go-test.sh"], cargo: ["cargo-skip.sh"] };
const UNITTEST_ALONE = /^[^;&|\n]* -m unittest\b[^;&|\n]*$/;
const MAX_SETTINGS_BYTES = 64 * 1024;

/** Fills `dir` with the probes, and returns the environment in which the command's test runners load them. */
export function attachProbe(run: ProbedCommand): Environment {
  const env = stripProbes(run.env);
  // Search paths have no way to quote their separator.
  if (run.report !== undefined || run.dir.includes(delimiter)) return env;
  // We do not read unittest's results, and any runner under it was started by a test.
  if (UNITTEST_ALONE.test(run.argv.join(" "))) return env;
  // The command may run as another user. The private folder above is what keeps strangers out.
  makeFolder(join(run.dir, LOG_FOLDER), 0o777);
  makeFolder(join(run.dir, READS_FOLDER), 0o777);
  if (run.keepGoing) writeReadableFile(join(run.dir, KEEP_GOING_FLAG), "");
  if (run.selection) writeSelection(run, run.selection);
  return {
    ...env,
    ...attachToNode(run, env),
    ...attachToPytest(run, env),
    ...attachShims(run, env),
    ...attachToNamedGo(run, env),
  };
}

function writeSelection({ dir, root }: ProbedCommand, { skip, first }: Selection): void {
  const toLines = (files: string[]): string =>
    files
      .map((file) => resolve(root, file))
      .flatMap((path) => (/[\n\r]/.test(path) ? [] : `${path}\n`))
      .join("");
  writeReadableFile(join(dir, SKIP_LIST), toLines(skip));
  writeReadableFile(join(dir, FIRST_LIST), toLines(first));
}

/** Removes inherited probes from the environment. The supervisor may have been started by a test that is recorded. */
function stripProbes(inherited: Environment): Environment {
  const { NODE_TEST_CONTEXT: _context, [IN_RUNNER]: _runner, [SHIMS_REMOVED]: _shims, ...env } = inherited;
  detachProbes(env);
  return env;
}

function attachToNode({ dir, argv }: ProbedCommand, env: Environment): Environment {
  // Under the permission model, Node refuses to start with a preload that it may not read.
  if (/--(experimental-)?permission\b/.test(`${argv.join(" ")} ${env.NODE_OPTIONS}`)) return {};
  // Coverage tools leave out what lies in a folder of this name.
  const preload = join(dir, "node_modules", NODE_PROBE);
  makeFolder(dirname(preload));
  copyProbe(NODE_PROBE, preload);
  const option = `--require "${preload.replace(/["\\]/g, "\\$&")}"`;
  writeReadableFile(join(dir, "node-option"), `${option}\n`);
  return { NODE_OPTIONS: joinPresent([option, env.NODE_OPTIONS], " ") };
}

/**
 * Installs the pytest plugin as an entry point, and returns its variables. If a script overwrites PYTHONPATH, an entry
 * point is simply not found, whereas `-p` would fail the run.
 */
function attachToPytest({ dir, argv, bytecodeFolder }: ProbedCommand, env: Environment): Environment {
  const folder = join(dir, PYTHON_FOLDER);
  const metadata = join(folder, `${PYTEST_DISTRIBUTION}-0.dist-info`);
  makeFolder(folder);
  makeFolder(metadata);
  if (bytecodeFolder) symlinkSync(bytecodeFolder, join(dir, BYTECODE_LINK));
  for (const file of readdirSync(packagePath("dist", "probes")))
    if (file.endsWith(".py")) copyProbe(file, join(folder, file));
  writeReadableFile(join(metadata, "METADATA"), `Metadata-Version: 2.1\nName: ${PYTEST_DISTRIBUTION}\nVersion: 0\n`);
  writeReadableFile(join(metadata, "entry_points.txt"), `[pytest11]\n${PYTEST_PLUGIN} = ${PYTEST_PLUGIN}\n`);
  const PYTHONPATH = joinPresent([env.PYTHONPATH, folder], delimiter);
  const isPytest = basename(argv[0] ?? "") === "pytest" || (argv[1] === "-m" && argv[2] === "pytest");
  if (!isPytest) return { PYTHONPATH };
  // With no script in between, naming the plugin is safe, and works where entry points are switched off.
  const needsName = env.PYTEST_DISABLE_PLUGIN_AUTOLOAD || argv.includes("--disable-plugin-autoload");
  return needsName
    ? { PYTHONPATH, PYTEST_PLUGINS: joinPresent([env.PYTEST_PLUGINS, PYTEST_PLUGIN], ",") }
    : { PYTHONPATH };
}

function attachShims({ argv, root, dir }: ProbedCommand, env: Environment): Environment {
  const programs = env.PATH ? listProgramsToShim(argv, root, env) : [];
  if (programs.length === 0) return {};
  const folder = join(dir, SHIM_FOLDER);
  makeFolder(folder);
  for (const program of programs) copyProbe("shim.sh", join(folder, program));
  const helpers = programs.flatMap((program) => SHIM_HELPERS[program] ?? []);
  for (const name of helpers) copyProbe(name, join(dir, name));
  if (helpers.length > 0) {
    makeFolder(join(dir, STARTS_FOLDER), 0o777);
    writeReadableFile(join(dir, ROOT_FILE), `${root}\n`);
  }
  return { PATH: joinPresent([folder, env.PATH], delimiter) };
}

/**
 * Attaches the probe through GOFLAGS to a `go test` that is named by its path, and so bypasses the shim. With no script
 * in between, GOFLAGS is safe to use.
 */
function attachToNamedGo({ argv: [program = "", verb], dir }: ProbedCommand, env: Environment): Environment {
  // Go's quoting has no escapes, and this flag needs both kinds of quote.
  if (!program.endsWith("/go") || verb !== "test" || /["']/.test(dir)) return {};
  writeReadableFile(join(dir, LOG_FOLDER, "ran-go"), "");
  copyProbe("go-exec.sh", join(dir, "go-exec.sh"));
  const flag = `'-exec=/bin/sh "${dir}/go-exec.sh" .'`;
  return { [IN_RUNNER]: "go", GOFLAGS: joinPresent([flag, env.GOFLAGS ?? readSavedGoFlags(env)], " ") };
}

/** Reads the GOFLAGS that `go env -w` has stored, which the variable would hide. */
function readSavedGoFlags({ GOENV, XDG_CONFIG_HOME, HOME = "" }: Environment): string | undefined {
  const folder =
    process.platform === "darwin"
      ? join(HOME, "Library/Application Support")
      : XDG_CONFIG_HOME || join(HOME, ".config");
  return /^GOFLAGS=(.*)$/m.exec(readBounded(GOENV || join(folder, "go", "env"), MAX_SETTINGS_BYTES) ?? "")?.[1];
}

function joinPresent(parts: (string | undefined)[], separator: string): string {
  return parts.filter(Boolean).join(separator);
}

/** Copies a probe. Here and below the mode is set after creation, so that the umask cannot narrow it. */
function copyProbe(name: string, target: string): void {
  copyFileSync(packagePath("dist", "probes", name), target);
  chmodSync(target, 0o755);
}

function writeReadableFile(path: string, content: string): void {
  writeFileSync(path, content);
  chmodSync(path, 0o644);
}

function makeFolder(path: string, mode = 0o755): void {
  mkdirSync(path);
  chmodSync(path, mode);
}
