// Our hooks in a host's JSON settings, where `hooks` has a list for each event.
import { isDeepStrictEqual } from "node:util";
import { getNodeValue, type JSONPath } from "jsonc-parser";
import type { Format } from "./format";
import { type HookForm, isOurCommand } from "./hook-command";
import type { JsonText } from "./json-text";
import { parseSettings } from "./parse-settings";

export interface Subscription {
  event: string;
  /** The tools that it is for. By default all. */
  tools?: readonly string[];
  seconds: number;
  /** It is the event's second hook, which waits in the background to wake the agent. */
  wakes?: boolean;
}

export interface JsonLayout {
  subscriptions: Subscription[];
  /** The object that holds the command. */
  handler(subscription: Subscription, form: HookForm): object;
  /** Present where an event lists groups of handlers, not handlers. Gives a group's `matcher`. */
  groupMatcher?: (tools: readonly string[]) => string;
  /** The `version` that the file must state. */
  version?: number;
}

export function jsonFormat(layout: JsonLayout): Format {
  const events = layout.subscriptions.map(({ event }) => event);
  return {
    // Settings that do not even mention us need not be valid.
    holdsOurs: (file, form) =>
      (file.text ?? "").includes(` hook ${form.host}`) && findOurs(parseSettings(file, []), form).length > 0,

    ourPart(file, form) {
      const json = parseSettings(file, []);
      const isAlone = (path: JSONPath): boolean => json.node([...path.slice(0, 3), "hooks"])?.children?.length === 1;
      return findOurs(json, form).map((path) => json.textOf(isAlone(path) ? path.slice(0, 3) : path));
    },

    withOurs(file, form) {
      const json = parseSettings(file, events);
      if (layout.version && !json.node(["version"])) json.append([], layout.version, "version");
      for (const subscription of layout.subscriptions) subscribe(json, layout, subscription, form);
      const unwanted = findOurs(json, form).filter(([, event]) => !events.includes(String(event)));
      removeAll(json, unwanted);
      return json.text;
    },

    withoutOurs(file, form) {
      const json = parseSettings(file, []);
      removeAll(json, findOurs(json, form));
      const { text } = json;
      if (layout.version && json.node(["version"])) json.remove(["version"]);
      return { text, isBare: json.text.trim() === "{}" };
    },
  };
}

function subscribe(json: JsonText, layout: JsonLayout, subscription: Subscription, form: HookForm): void {
  const { event, tools } = subscription;
  const handler = layout.handler(subscription, form);
  const matcher = tools && layout.groupMatcher?.(tools);
  const fits = (path: JSONPath): boolean =>
    !layout.groupMatcher || (path.length > 3 && json.node([...path.slice(0, 3), "matcher"])?.value === matcher);
  const wakes = (path: JSONPath): boolean => json.node([...path, "asyncRewake"]) !== undefined;
  const present = findOurs(json, form).filter(
    (path) => path[1] === event && wakes(path) === Boolean(subscription.wakes),
  );
  const kept = present.find(fits);
  if (kept) {
    // In place, since Codex remembers by their position which hooks the person trusts.
    if (!holds(json, kept, handler)) json.replace(kept, handler);
  } else {
    if (!json.node(["hooks"])) json.append([], {}, "hooks");
    if (!json.node(["hooks", event])) json.append(["hooks"], [], event);
    json.append(["hooks", event], layout.groupMatcher ? { matcher, hooks: [handler] } : handler);
  }
  const surplus = present.filter((path) => path !== kept);
  removeAll(json, surplus);
}

function holds(json: JsonText, path: JSONPath, handler: object): boolean {
  const node = json.node(path);
  return node !== undefined && isDeepStrictEqual({ ...getNodeValue(node) }, JSON.parse(JSON.stringify(handler)));
}

/** The paths of our handlers, in the file's order. */
function findOurs(json: JsonText, form: HookForm): JSONPath[] {
  const itemsOf = (path: JSONPath): JSONPath[] => {
    const list = json.node(path);
    return list?.type === "array" ? (list.children ?? []).map((_, index) => [...path, index]) : [];
  };
  const isOurs = (path: JSONPath): boolean => {
    const command: unknown = (json.node([...path, "command"]) ?? json.node([...path, "bash"]))?.value;
    return typeof command === "string" && isOurCommand(command, form);
  };
  return (json.node(["hooks"])?.children ?? [])
    .flatMap((property) => itemsOf(["hooks", property.children?.[0]?.value]))
    .flatMap((entry) => [entry, ...itemsOf([...entry, "hooks"])])
    .filter(isOurs);
}

/** Removes each handler, and whatever held nothing else. */
function removeAll(json: JsonText, handlers: JSONPath[]): void {
  for (const handler of handlers.toReversed()) {
    json.remove(handler);
    const entry = handler.slice(0, 3);
    if (handler.length > 3 && json.isEmpty([...entry, "hooks"])) json.remove(entry);
    for (const holder of [entry.slice(0, 2), ["hooks"]]) if (json.isEmpty(holder)) json.remove(holder);
  }
}
