// The paths that a Go or Rust source spells out. They stand in for the reads that nothing logs.

const STRING = /["`]([^"`\n\\]{1,300})(?=["`])/g;
/** Strings that follow each other, as the arguments of `Join` or in a chain of `.join()`. */
const PARTS = /"[^"\n\\]*"(?:(?:,|\)\s*\.join\()\s*"[^"\n\\]*")*/g;
const GO_IMPORTS = /^import\s*(\([^)]*\)|.*)/gm;
const IN_JOIN = /(?<!strings\.)join\((?:[^()]|\([^()]*\))*$/i;
const IN_LISTING = /(read_?dir|walk\w*|dirfs|open)\(\s*$/i;
const AS_FOLDER = /(dir|abs|push|Path::new|PathBuf::from)\(\s*$|[^=!]=\s*$/i;
const PLACEHOLDER = /%[-+#\d.]*[a-z]|\{[^}]*\}/g;
/** A folder that is filled in, or put before the string, as in `concat!(env!("CARGO_MANIFEST_DIR"), "/../data")`. */
const LEADING_FOLDER = /^(cargo::?rerun-if-changed=|(%[sv]|\{[^}]*\})?\/+)/;
/** Such a string is mostly a regular expression or a format. */
const MATCHES_ANY = /^\.?[*?[](?![^/]*\.\w+$)/;
const IN_GLOB = /glob\w*\((?:[^()]|\([^()]*\))*$/i;
const CONTEXT_CHARACTERS = 200;

/** Lists the strings that may be relative paths. A part that is filled in at run time becomes `*`. */
export function listNamedPaths(source: string): string[] {
  const text = source.replace(GO_IMPORTS, "");
  const readBefore = (index: number): string => text.slice(Math.max(index - CONTEXT_CHARACTERS, 0), index);
  const joined: string[] = [];
  const rest = text.replace(PARTS, (parts, index: number) => {
    if (!/"[^"]*"./s.test(parts) || !IN_JOIN.test(readBefore(index))) return parts;
    joined.push([...parts.matchAll(/"([^"]*)"/g)].map(([, part]) => part).join("/"));
    return " ".repeat(parts.length);
  });
  const single = [...rest.matchAll(STRING)].flatMap(({ 1: name = "", index }) => {
    if (MATCHES_ANY.test(name.replace(LEADING_FOLDER, "").replace(PLACEHOLDER, "*")))
      return IN_GLOB.test(readBefore(index)) ? name : [];
    if (!/^[./]+$/.test(name)) return name;
    // Dots alone are mostly separators, or what a program checks its input for.
    const before = readBefore(index);
    const isUpwards = /^\/?\.\.(\/|$)/.test(name) && (IN_JOIN.test(before) || AS_FOLDER.test(before));
    return isUpwards || name.includes("../..") || IN_LISTING.test(before) ? name : [];
  });
  return [...new Set([...joined, ...single].flatMap(toPattern))];
}

function toPattern(name: string): string[] {
  const path = name.replace(LEADING_FOLDER, "").replace(PLACEHOLDER, "*");
  if (path === "" || /[\0(),;:=<>|]|^\s|\s$/.test(path)) return [];
  return /^\.\w+$/.test(path) ? [path, `*${path}`] : [path];
}
