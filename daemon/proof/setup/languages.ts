// For each language: where a project's packages are installed, and how a program says that one is missing.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { listPackages, listSiteFolders } from "../../rules/reads/packages";
import { listFolder } from "../../storage/workspace/tree";

export interface Language {
  folders: string[];
  /** A package manager's cache or an empty folder is no installation. */
  isInstalled(folder: string): boolean;
  /** The first group of each is the package or program that is missing. One with no group says that all are. */
  complaints: RegExp[];
  /** Whether the installed folder has that package or program. */
  has(folder: string, name: string): boolean;
  manifests: RegExp;
  lockFiles: RegExp;
  /** Returns what a manifest or a lock file has if it asks for the package, whose name is given as a pattern. */
  declaration(name: string): string;
}

/** As a shell, make and Poetry put it, and then as we do. */
const NO_PROGRAM = [
  /(?:sh|make): (?:line )?(?:\d+: )?([\w.-]+): (?:(?:command )?not found|No such file)/g,
  /[Cc]ommand not found: ([\w.-]+)/g,
  /could not start: ([\w.-]+) was not found/g,
];

export const LANGUAGES: Language[] = [
  {
    folders: ["node_modules"],
    isInstalled: (folder) => listPackages(folder).length > 0 || existsSync(join(folder, "../.pnp.cjs")),
    complaints: [
      /(?:Cannot find (?:module|package)|Failed to resolve import|Could not resolve) ['"](?:[^'"\n]*node_modules\/)?((?:@[\w.-]+\/)?\w[\w.-]*)['"/]/g,
      /node_modules\/\.bin\/([\w.-]+)(?:: No such file|, or the interpreter)/g,
      /npx canceled due to missing packages.*?"((?:@[\w.-]+\/)?[\w.-]+)@/g,
      /Couldn't find the node_modules state file|doesn't seem to have been installed/g,
      ...NO_PROGRAM,
    ],
    has: (folder, name) => [name, `.bin/${name}`].some((path) => existsSync(join(folder, path))),
    manifests: /^package\.json$/,
    lockFiles: /^(package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|yarn\.lock|bun\.lock)$/,
    declaration: (name) =>
      `ependencies"\\s*:\\s*\\{[^}]*"${name}"\\s*:|node_modules/${name}"|(?:^|[\\s"'])/?${name}@|"${name}": "[^"]*bin/`,
  },
  {
    folders: [".venv", "venv"],
    isInstalled: (folder) => existsSync(join(folder, "pyvenv.cfg")),
    complaints: [
      /No module named '?([\w.]*\w)/g,
      /venv\/bin\/[\w.-]+(?:: not found|: No such file|, or the interpreter)/g,
      ...NO_PROGRAM,
    ],
    has: (folder, name) =>
      existsSync(join(folder, "bin", name)) ||
      // The project's own package is installed as a path to its source.
      existsSync(join(folder, "../src", name, "__init__.py")) ||
      listSiteFolders(folder).some(
        (site) =>
          existsSync(join(site, ...name.split("."))) || listFolder(site).some((file) => file.startsWith(`${name}.`)),
      ),
    manifests: /^(pyproject\.toml|Pipfile|requirements.*\.txt)$/,
    lockFiles: /^(uv\.lock|poetry\.lock|pdm\.lock|Pipfile\.lock)$/,
    declaration: (name) => {
      const project = `(?:py(?:thon-)?)?${name.replaceAll("_", "[-_]")}`;
      return `^\\[\\[package\\]\\]\\s+name = "${project}"|^\\s*"${project}"(?:,|: \\{)|(?:^|["'])${project}\\s*(?:[\\[<>~]|==|$)`;
    },
  },
  {
    folders: ["vendor/bundle"],
    isInstalled: (folder) => listFolder(folder).length > 0,
    complaints: [
      /Could not find (?:gem ')?([\w-]+?)(?:-\d|[ '])[^\n]*in (?:locally installed gems|any of the sources)/g,
    ],
    has: () => false,
    manifests: /^Gemfile$/,
    lockFiles: /^Gemfile\.lock$/,
    declaration: (name) => `^ +${name} \\(`,
  },
  {
    folders: ["vendor"],
    isInstalled: (folder) => existsSync(join(folder, "autoload.php")),
    complaints: [
      /Failed opening required '[^'\n]*vendor\/autoload\.php|Could not open input file: \S*vendor\//g,
      /vendor\/bin\/[\w.-]+(?:: not found|: No such file|, or the interpreter)/g,
    ],
    has: () => false,
    manifests: /^composer\.json$/,
    lockFiles: /^composer\.lock$/,
    declaration: (name) => `"${name}"`,
  },
  {
    folders: ["deps"],
    isInstalled: (folder) => existsSync(join(folder, "../mix.exs")) && listFolder(folder).length > 0,
    complaints: [/the dependency is not available, run "mix deps\.get"/g],
    has: () => false,
    manifests: /^mix\.exs$/,
    lockFiles: /^mix\.lock$/,
    declaration: (name) => `"${name}"`,
  },
];

/** Lists what the output says is missing. The empty name stands for all the packages. */
export function listMissingNames({ complaints }: Language, output: string): string[] {
  return [...new Set(complaints.flatMap((pattern) => [...output.matchAll(pattern)].map(([, name = ""]) => name)))];
}
