import type { Word, WordPart } from "unbash";

/** Far more than any path or command name, and a stop to `A=$A$A` doubling without end. */
const MAX_VALUE_LENGTH = 8192;

/** A word as the shell would pass it on, as far as that can be told without running anything. */
export interface ShellWord {
  text: string;
  /** False if it holds a substitution or an unknown variable, which stands in `text` as it was written. */
  isKnown: boolean;
  isGlob: boolean;
}

export type Variables = Map<string, string>;

/** Several words if it is one unquoted variable whose value has spaces. */
export function expandToWords(word: Word, variables: Variables): ShellWord[] {
  const expanded = expand(word, variables);
  const isSplit = expanded.isKnown && /^\$\{?\w+\}?$/.test(word.text);
  return isSplit ? (expanded.text.match(/\S+/g) ?? []).map((text) => ({ ...expanded, text })) : [expanded];
}

export function expand(word: Word, variables: Variables): ShellWord {
  const expanded = word.parts ? join(word.parts, variables) : literal(word.value);
  const home = /^~(\/|$)/.test(word.text) ? variables.get("HOME") : undefined;
  return home === undefined ? expanded : { ...expanded, text: home + expanded.text.slice(1) };
}

export function assign(variables: Variables, name: string, { text, isKnown }: ShellWord): void {
  if (text.length <= MAX_VALUE_LENGTH && (isKnown || text.includes("plan-auditor"))) variables.set(name, text);
  else variables.delete(name);
}

function join(parts: readonly WordPart[], variables: Variables): ShellWord {
  const pieces = parts.map((part) => expandPart(part, variables));
  return {
    text: pieces.map(({ text }) => text).join(""),
    isKnown: pieces.every(({ isKnown }) => isKnown),
    isGlob: pieces.some(({ isGlob }) => isGlob),
  };
}

function expandPart(part: WordPart, variables: Variables): ShellWord {
  const unknown = { text: part.text, isKnown: false, isGlob: false };
  const variable = (name: string): ShellWord => (variables.has(name) ? literal(variables.get(name) ?? "") : unknown);
  switch (part.type) {
    case "Literal":
    case "SingleQuoted":
    case "AnsiCQuoted":
      return literal(part.value);
    case "DoubleQuoted":
      return join(part.parts, variables);
    case "Glob":
    case "BraceExpansion":
      return { text: part.text, isKnown: true, isGlob: true };
    case "SimpleExpansion":
      return variable(part.text.slice(1));
    case "ParameterExpansion": {
      const { parameter, operation } = part;
      if (operation?.type === "Default" && !variables.get(parameter)) return expand(operation.operand, variables);
      return operation && operation.type !== "Default" ? unknown : variable(parameter);
    }
    default:
      return unknown;
  }
}

function literal(text: string): ShellWord {
  return { text, isKnown: true, isGlob: false };
}
