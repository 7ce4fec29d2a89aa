import { type JSONPath, type Node, printParseErrorCode, visit } from "jsonc-parser";
import { LIMITS } from "../../../shared/limits";
import { JsonText, withoutBom } from "./json-text";
import { type SettingsFile, unusable } from "./settings-file";

const SYNTAX_FIXES: Record<string, string> = {
  InvalidSymbol: "Remove what is not JSON there. Names and strings need straight double quotes.",
  PropertyNameExpected: "Remove the trailing comma, or put the name in double quotes.",
  ValueExpected: "Remove the trailing comma, or add a value.",
  CommaExpected: "Add a comma before it.",
  ColonExpected: "Add a colon after the name.",
  CloseBraceExpected: 'Add the missing "}".',
  CloseBracketExpected: 'Add the missing "]".',
  EndOfFileExpected: "Remove the text after the end of the JSON.",
  UnexpectedEndOfString: "Close the string on its line.",
};

/** A host's settings, checked as far as we edit them. A missing or blank file is an empty object. */
export function parseSettings({ path, text = "" }: SettingsFile, events: readonly string[]): JsonText {
  if (text.trim() === "") return new JsonText("{}\n");
  assertValidJson(path, withoutBom(text));
  const json = new JsonText(text);
  const expect = (at: JSONPath, type: Node["type"], wanted: string): void => {
    const node = json.node(at);
    if (!node || node.type === type) return;
    const line = text.slice(0, node.offset).split("\n").length;
    const name = at.length > 0 ? `"${at.join(".")}"` : "the file's content";
    throw unusable(`${path}:${line}`, `${name} is not ${wanted}`, `Make it ${wanted}, or remove it.`);
  };
  expect([], "object", "an object");
  expect(["hooks"], "object", "an object");
  for (const event of events) expect(["hooks", event], "array", "a list");
  return json;
}

function assertValidJson(path: string, text: string): void {
  const open: Set<string>[] = [];
  const enter = (_offset: number, _length: number, line: number): void => {
    if (open.push(new Set()) <= LIMITS.jsonDepth) return;
    throw unusable(`${path}:${line + 1}`, `nesting is deeper than ${LIMITS.jsonDepth} levels`, "Flatten it.");
  };
  const leave = (): void => void open.pop();
  visit(text, {
    onObjectBegin: enter,
    onArrayBegin: enter,
    onObjectEnd: leave,
    onArrayEnd: leave,
    onObjectProperty(name, _offset, _length, line, _column, pathOf) {
      // The host reads the last of two equal keys, and we would edit the first.
      if (open.at(-1)?.has(name) && [...pathOf(), name][0] === "hooks") {
        throw unusable(`${path}:${line + 1}`, `"${name}" is given twice`, "Merge the two.");
      }
      open.at(-1)?.add(name);
    },
    onError(code, _offset, _length, line, column) {
      const fix = SYNTAX_FIXES[printParseErrorCode(code)] ?? "Correct the text there.";
      throw unusable(`${path}:${line + 1}`, `invalid JSON at column ${column + 1}`, fix);
    },
  });
}
