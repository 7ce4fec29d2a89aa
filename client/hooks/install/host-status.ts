// Which of our hooks a host would run if it were started in this checkout, and whether they are as they should be.
import { UserError } from "../../../shared/errors";
import { stateHome } from "../../../shared/location/home";
import { Marks } from "../../../shared/location/marks";
import { covers, FOR_USER } from "../covers";
import { HOST_CONFIGS } from "./host-configs";
import type { HostSettings } from "./host-settings";
import type { HookState, Site } from "./installer";
import { listHookAdvice } from "./notes";
import { type Holder, isUpToDate } from "./slot";
import { findStartProblem } from "./start-problem";
import { readUserHooks } from "./user-hooks";

export function readHookState(settings: HostSettings): HookState {
  const repair = `plan-auditor hooks install ${settings.host}`;
  return reportingBadSettings(() => {
    const { site } = settings;
    const own = settings.findFilesWithHooks();
    const inherited = settings.findInherited()?.findFilesWithHooks() ?? [];
    const user = findCoveringUserHooks(settings);
    const holders = [...own.map(inItsForm), ...inherited.filter((each) => !each.shared && !each.reach), ...user];
    const files = holders.map(({ path }) => path);
    const outdated = (note: string): HookState => ({ state: "outdated", files, notes: [note] });
    const [first] = holders;
    if (!first) return { state: "absent", files, notes: [] };
    if (new Marks(site.root, stateHome(site.env)).read("uninstalled") !== undefined)
      return { state: "absent", files, notes: [`They do nothing since \`uninstall\`. To have them back: ${repair}`] };
    if (own.length > 1) return outdated(`They are in more than one of this project's files. Run: ${repair}`);
    const problem = findHolderProblem(holders, site);
    if (problem) return outdated(problem);
    const reachesWorktrees = first.shared || user.length > 0 || inherited.length > 0 || settings.reachesWorktrees();
    if (!reachesWorktrees) return outdated(`Other worktrees do not get them. Run: ${repair}`);
    return { state: "installed", files, notes: listHookAdvice(settings, first) };
  });
}

/** Says why hooks cannot start, or are not as they would be written now. */
export function findHolderProblem(holders: Holder[], site: Pick<Site, "env">): string | undefined {
  const [first] = holders;
  const problem = first && findStartProblem(HOST_CONFIGS[first.host].format.ourPart(first, first).join("\n"), site);
  const stale = holders.find((holder) => !isUpToDate(holder));
  if (problem || !stale) return problem;
  const flag = stale.reach === "user" ? " --user" : "";
  return `They were edited, or are of another installation. Run: plan-auditor hooks install ${stale.host}${flag}`;
}

export function reportingBadSettings(read: () => HookState): HookState {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return { state: "outdated", files: [], notes: [`${error.message}. ${error.hint}`] };
  }
}

function findCoveringUserHooks({ host, site }: HostSettings): Holder[] {
  const holder = readUserHooks(host, site.env);
  const placement = { ...FOR_USER, isForUser: holder?.reach === "user", installedFor: host };
  return holder && covers(placement, site.root, site.env) ? [holder] : [];
}

/** Some hosts use one file for the shared form and the private one. */
function inItsForm(holder: Holder): Holder {
  if (!holder.shared || HOST_CONFIGS[holder.host].localFile || isUpToDate(holder)) return holder;
  return { ...holder, shared: false };
}
