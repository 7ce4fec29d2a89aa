const MODULE_START = /#\[cfg\(test\)\]\s*(#\[[^\]\n]*\]\s*)*(pub(\(\w+\))?\s+)?mod \w+\s*\{/g;
/** A brace, or anything in which a brace does not count: a comment, a raw string, a string or a character. */
const TOKEN = /[{}]|\/\/.*|\/\*[\s\S]*?\*\/|\bb?r(#*)"[\s\S]*?"\1|"(?:[^"\\]|\\[\s\S])*"|'(?:[^'\\]|\\[^']*|\\')'/g;

/** The text of each `#[cfg(test)] mod name { ... }`. */
export function rustTestModules(source: string): string[] {
  const modules: string[] = [];
  const starts = new RegExp(MODULE_START);
  for (let start = starts.exec(source); start; start = starts.exec(source)) {
    const end = endOfBlock(source, starts.lastIndex);
    if (end === undefined) break;
    modules.push(source.slice(start.index, end));
    starts.lastIndex = end;
  }
  return modules;
}

function endOfBlock(source: string, from: number): number | undefined {
  const tokens = Object.assign(new RegExp(TOKEN), { lastIndex: from });
  for (let depth = 1, token = tokens.exec(source); token; token = tokens.exec(source)) {
    if (token[0] === "{") depth++;
    else if (token[0] === "}" && --depth === 0) return tokens.lastIndex;
  }
  return undefined;
}
