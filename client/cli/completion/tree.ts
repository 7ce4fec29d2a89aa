// The command table, as every shell needs it.
import type { CommandSpec, OptionSpec } from "../command";

export interface Word {
  name: string;
  summary: string;
}

export interface Flag extends Word {
  /** Such as "-f". */
  short: string | undefined;
  takesValue: boolean;
  choices: readonly string[];
}

/** What may follow the words of `path`. */
export interface Node {
  path: string;
  words: Word[];
  flags: Flag[];
  isCommand: boolean;
}

export function toNodes(commands: CommandSpec[], groups: Record<string, string>, global: OptionSpec[]): Node[] {
  const common = [...global, { flags: "--help", summary: "show the help" }];
  const below = (path: string): Word[] => {
    const prefix = path && `${path} `;
    const words = commands.flatMap(({ name, summary }) => {
      const [word = "", more] = name.slice(prefix.length).split(" ");
      return name.startsWith(prefix) ? { name: word, summary: more ? (groups[word] ?? "") : summary } : [];
    });
    return [...new Map(words.map((word) => [word.name, word])).values()];
  };
  return [
    ...["", ...Object.keys(groups)].map((path) => ({
      path,
      words: below(path),
      flags: common.map(toFlag),
      isCommand: false,
    })),
    ...commands.map(({ name, options = [], firstArgs = [] }) => ({
      path: name,
      words: firstArgs.map((word) => ({ name: word, summary: "" })),
      flags: [...options, ...common].map(toFlag),
      isCommand: true,
    })),
  ];
}

function toFlag({ flags, summary, choices = [] }: OptionSpec): Flag {
  const [name = flags, short] = [/--[\w-]+/.exec(flags)?.[0], /^-\w/.exec(flags)?.[0]];
  return { name, short, summary, takesValue: flags.includes("<"), choices };
}
