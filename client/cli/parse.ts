import { Command, CommanderError, Option } from "commander";
import { UserError } from "../../shared/errors";
import { VERSION } from "../../shared/installation";
import { type CommandSpec, GLOBAL_OPTIONS, type OptionSpec } from "./command";
import { COMMANDS, GROUPS, SECTIONS } from "./commands";
import { writeOut } from "./stdout";

export interface Parsed {
  spec: CommandSpec;
  args: string[];
  /** The trailing `[dir]`. */
  dir: string | undefined;
  options: Record<string, unknown>;
}

/** Undefined after printing the help or the version. */
export function parseArguments(argv: string[]): Parsed | undefined {
  let parsed: Parsed | undefined;
  const program = new Command("plan-auditor")
    .description("Keeps coding agents off each other's files, and proves that their work is done.")
    .version(VERSION)
    .addHelpText("after", "\nIn a new project: plan-auditor init, then plan-auditor audit")
    // The built-in `help` command would be alone under a heading of its own.
    .configureHelp({ showGlobalOptions: true, visibleCommands: ({ commands }) => [...commands] })
    .configureOutput({ writeOut, outputError: () => {} })
    .exitOverride();
  for (const option of GLOBAL_OPTIONS) program.addOption(toOption(option));
  // Building only the command that was named saves every call a millisecond or two.
  const named = COMMANDS.find(({ name }) => name === argv[0] || name === `${argv[0]} ${argv[1]}`);
  for (const spec of named ? [named] : COMMANDS) {
    addCommand(program, spec, (result) => {
      parsed = result;
    });
  }
  try {
    program.parse(argv, { from: "user" });
    return parsed;
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    if (error.exitCode === 0) return undefined;
    const message =
      error.code === "commander.help"
        ? "a command is needed"
        : error.message.replace(/^error: /, "").replaceAll("\n", " ");
    const scope = named?.name ?? (Object.hasOwn(GROUPS, argv[0] ?? "") ? argv[0] : undefined);
    throw new UserError("bad_usage", message, `See: plan-auditor ${scope ? `${scope} ` : ""}--help`);
  }
}

function addCommand(program: Command, spec: CommandSpec, onParsed: (parsed: Parsed) => void): void {
  const [first = "", second] = spec.name.split(" ");
  const heading = `${Object.keys(SECTIONS).find((title) => SECTIONS[title]?.includes(spec))}:`;
  const add = (parent: Command, name: string, summary: string): Command =>
    parent.commandsGroup(heading).command(name).description(summary);
  const group = (): Command =>
    program.commands.find((known) => known.name() === first) ?? add(program, first, GROUPS[first] ?? "");
  const command = second ? add(group(), second, spec.summary) : add(program, first, spec.summary);
  const { args = [] } = spec;
  const takesDir = !args.at(-1)?.includes("...");
  for (const argument of takesDir ? [...args, "[dir]"] : args) command.argument(argument);
  for (const option of spec.options ?? []) command.addOption(toOption(option));
  command.action(() => {
    const dir = takesDir ? command.args[args.length] : undefined;
    onParsed({
      spec,
      dir,
      args: takesDir ? command.args.slice(0, args.length) : command.args,
      options: command.optsWithGlobals(),
    });
  });
}

function toOption({ flags, summary, choices, required, repeats }: OptionSpec): Option {
  const option = new Option(flags, summary).makeOptionMandatory(required ?? false);
  if (choices) option.choices(choices);
  return repeats ? option.argParser((value: string, earlier: string[] = []) => [...earlier, value]) : option;
}
