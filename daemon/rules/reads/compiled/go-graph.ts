// The package graph, as `go list -deps -test -json` prints it.

const SOURCE_LISTS = [
  ...["GoFiles", "CgoFiles", "IgnoredGoFiles", "InvalidGoFiles", "IgnoredOtherFiles"],
  ...["CFiles", "CXXFiles", "MFiles", "HFiles", "FFiles", "SFiles", "SwigFiles", "SwigCXXFiles", "SysoFiles"],
] as const;

interface GoModule {
  Version?: string;
  GoMod?: string;
  Replace?: GoModule;
}

/** A package that is compiled with its tests is listed again, as `path [path.test]`. */
export interface GoPackage extends Partial<Record<(typeof SOURCE_LISTS)[number], string[]>> {
  ImportPath: string;
  Dir?: string;
  Standard?: boolean;
  /** The command's patterns that name it. */
  Match?: string[];
  Module?: GoModule;
  Imports?: string[];
  TestGoFiles?: string[];
  XTestGoFiles?: string[];
  EmbedPatterns?: string[];
  EmbedFiles?: string[];
  TestEmbedPatterns?: string[];
  XTestEmbedPatterns?: string[];
  ForTest?: string;
  Error?: unknown;
}

export function parseGoGraph(text: string): Map<string, GoPackage> {
  const packages: GoPackage[] = JSON.parse(`[${text.replaceAll("\n}\n{", "\n},{")}]`);
  return new Map(packages.map((each) => [each.ImportPath, each]));
}

/** Lists what is linked into a package's test binary, but for what Go's own `main` adds. */
export function listLinkedPackages(graph: Map<string, GoPackage>, unit: string): GoPackage[] {
  const names = new Set([unit, `${unit} [${unit}.test]`, `${unit}_test [${unit}.test]`]);
  for (const name of names) for (const imported of graph.get(name)?.Imports ?? []) names.add(imported);
  return [...names].flatMap((name) => graph.get(name) ?? []);
}

/** Whether the package can change without a change to a go.mod, unlike those of Go and of the module cache. */
export function isEditable(each: GoPackage): each is GoPackage & { Dir: string } {
  const { Standard, Dir, Module } = each;
  return !Standard && Dir !== undefined && (isVendored(each) || !(Module?.Replace ?? Module)?.Version);
}

export function isVendored({ Dir = "", ImportPath }: GoPackage): boolean {
  return Dir.endsWith(`/vendor/${ImportPath.split(" ", 1)[0]}`);
}

/** Lists a package's sources, also those that build tags leave out. */
export function listSources(each: GoPackage & { Dir: string }, hasTests: boolean): string[] {
  const names = SOURCE_LISTS.flatMap((list) => each[list] ?? []).concat(
    each.TestGoFiles ?? [],
    each.XTestGoFiles ?? [],
  );
  return names.filter((name) => hasTests || !name.endsWith("_test.go")).map((name) => `${each.Dir}/${name}`);
}
