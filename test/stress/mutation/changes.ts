// What an agent may do to a generated project. Each change returns its description, or nothing if it cannot be made.
import { isCode, type Model, type Part } from "./model";

type Change = (model: Model) => string | undefined;

export function pick<Item>({ random }: Model, items: Item[]): Item | undefined {
  return items.length > 0 ? items[random.below(items.length)] : undefined;
}

export function mendAll(model: Model): void {
  for (const part of model.listParts()) part.state = "sound";
}

/** Makes a change to one of the parts that fit. */
function toChange(verb: string, fits: (part: Part) => boolean, apply: (part: Part, model: Model) => unknown): Change {
  return (model) => {
    const part = pick(model, model.listParts().filter(fits));
    if (!part) return undefined;
    const { name } = part;
    apply(part, model);
    return `${verb} ${name}`;
  };
}

const isTest = (part: Part): boolean => part.way === "test";
const isSource = (part: Part): boolean => !isTest(part);
const isModule = (part: Part): boolean => isSource(part) && isCode(part);
const isPresent = (part: Part): boolean => isSource(part) && part.way !== "optional";
const setState = (state: Part["state"]) => (part: Part) => Object.assign(part, { state });
const rename = (part: Part, model: Model) => Object.assign(part, { name: model.createName(part.way) });
const addNeed = (part: Part, model: Model) => part.needs.push(model.create(pick(model, model.kind.ways)));

/** Gives the part a need that exists already, and that does not lead back to it. */
function shareNeed(part: Part, model: Model): void {
  const fits = (other: Part): boolean => !part.needs.includes(other) && !model.listParts([other]).includes(part);
  const need = pick(model, model.listParts().filter(isSource).filter(fits));
  if (need) part.needs.unshift(need);
}

export const editSource = toChange("edit", isSource, (part) => part.revision++);
const breakSource = toChange("break", isSource, setState("broken"));
/** It is soon broken, so that a need which only a selection has seen is put to the proof. */
const extendModule = toChange("extend", isModule, (part, model) => {
  addNeed(part, model);
  model.targets.push(part.needs.at(-1));
});

export const SOURCE_CHANGES: Change[] = [
  editSource,
  breakSource,
  breakSource,
  extendModule,
  extendModule,
  toChange("mend", ({ state }) => state !== "sound", setState("sound")),
  toChange("delete", isPresent, setState("deleted")),
  toChange("move", isPresent, setState("moved")),
  toChange("rename", isSource, rename),
  toChange("share with", isModule, shareNeed),
  toChange("trim", isModule, (part) => part.needs.pop()),
];

export const TEST_CHANGES: Change[] = [
  toChange("edit", isTest, (part) => part.revision++),
  toChange("extend", isTest, addNeed),
  toChange("share with", isTest, shareNeed),
  toChange("rename", isTest, rename),
  toChange("add a test of", isSource, (part, model) => model.addTest(part)),
  toChange("delete", isTest, (part, model) => {
    model.tests = model.tests.filter((test) => test !== part);
    model.addTest(model.create(pick(model, model.kind.ways)));
  }),
];
