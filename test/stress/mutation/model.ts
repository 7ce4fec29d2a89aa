// A generated project, as a graph of parts. A test passes only while every part that it needs is sound.

/** How a test or a module depends on the part. */
export type Way = "import" | "computed" | "shadowed" | "data" | "ignored" | "optional" | "listing" | "child";

export interface Part {
  way: Way | "test";
  name: string;
  needs: Part[];
  /** A `moved` file lies under another name, and those that need it have not followed. */
  state: "sound" | "broken" | "deleted" | "moved";
  /** Changes the part's files, and no result. */
  revision: number;
  /** A module uses its needs as it loads, so a test file that finds it loaded reads nothing. */
  isEager: boolean;
}

/** What a language and a runner add to the model. */
export interface Kind {
  name: string;
  /** The project's fixed test command. */
  command: string;
  /** A command that works only where the runner is installed. */
  requires?: string[];
  ways: Way[];
  install(project): void;
  /**
   * Returns the files of a test or a module. A test that passes adds a line with its name to the file that
   * `PASSED_LOG` names, if that is set.
   */
  renderCode(part: Part): Record<string, string>;
  /** What a report calls the test's file or package. */
  nameUnit(test: Part): string;
}

export const WAYS: Way[] = ["import", "computed", "shadowed", "data", "ignored", "optional", "listing", "child"];

export function isCode({ way }: Part): boolean {
  return ["test", "import", "computed", "shadowed"].includes(way);
}

/** The path that code names to use a part that is no code. */
export function toPath({ way, name }: Part): string {
  return {
    data: `data/${name}.txt`,
    ignored: `generated/${name}.txt`,
    optional: `options/${name}.txt`,
    listing: `folders/${name}`,
    child: `tools/${name}.sh`,
  }[way];
}

export class Model {
  tests: Part[] = [];
  /** One part for each way, and two behind a module that two test files share. */
  readonly targets: Part[];
  private count = 0;

  constructor(
    readonly kind: Kind,
    readonly random: { below(limit: number): number },
  ) {
    const own = kind.ways.map((way) => this.create(way));
    for (const part of own) this.addTest(this.wrap(part, part.way === "import" ? 2 : random.below(2)));
    const behind = [this.create("data"), this.create("import")];
    const shared = { ...this.create("import", behind), isEager: true };
    this.addTest(shared);
    this.addTest(shared);
    // The opening rounds leave this one alone.
    this.addTest(this.create("import"));
    this.targets = [...own, ...behind];
  }

  create(way: Part["way"], needs: Part[] = []): Part {
    return { way, name: this.createName(way), needs, state: "sound", revision: 0, isEager: this.random.below(2) === 0 };
  }

  /** The number comes first at random, so that the test files run in any order. */
  createName(way: Part["way"]): string {
    return `${"abcdef"[this.random.below(6)]}${++this.count}_${way}`;
  }

  addTest(need: Part): Part {
    this.tests.push(this.create("test", [need]));
    return this.tests.at(-1);
  }

  listParts(from: Part[] = this.tests): Part[] {
    return [...new Set(from.flatMap((part) => [part, ...this.listParts(part.needs)]))];
  }

  render(): Record<string, string> {
    return Object.assign({}, ...this.listParts().map((part) => this.renderPart(part)));
  }

  /** Puts the part at the end of a chain of imports. */
  private wrap(part: Part, depth: number): Part {
    return depth === 0 ? part : this.create("import", [this.wrap(part, depth - 1)]);
  }

  private renderPart(part: Part): Record<string, string> {
    if (part.state === "deleted") return {};
    if (part.state === "moved") return this.renderPart({ ...part, name: `${part.name}_moved`, state: "sound" });
    if (isCode(part)) return this.kind.renderCode(part);
    const [path, isBroken] = [toPath(part), part.state === "broken"];
    const text = `${isBroken ? "no" : "ok"} ${part.revision}\n`;
    switch (part.way) {
      case "optional":
        return isBroken ? { [path]: text } : {};
      case "listing":
        return { [`${path}/kept.txt`]: "", [`${path}/${isBroken ? "bad" : `entry-${part.revision}`}.txt`]: "" };
      case "child":
        return { [path]: `grep -q ok inputs/${part.name}.txt\n`, [`inputs/${part.name}.txt`]: text };
      default:
        return { [path]: text };
    }
  }
}
