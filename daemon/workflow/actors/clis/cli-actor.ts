import { UserError } from "../../../../shared/errors";
import type { ActorSettings } from "../../../../shared/schemas/actor";
import { findProgram } from "../../../base/process/programs";
import { type Actor, failure } from "../assignment";
import type { Definition } from "../definition";
import { runProgram } from "../program";
import type { AgentCli } from "./cli";

/** A host's own CLI, under the account that it is signed in to. */
export function cliActor(cli: AgentCli, { name, namespace, model, settings, root, env }: Definition): Actor {
  const program = findProgram(namespace, root, env.PATH);
  if (!program) {
    throw new UserError(
      "no_actor",
      `actor ${name} needs the program ${namespace}, which is not on PATH`,
      `Install it with: npm install -g ${cli.package}. Then run ${namespace} once, to sign in.`,
    );
  }
  return async (assignment) => {
    const { access } = assignment;
    const ours = cli.args(access, model === "default" ? undefined : model, settings.max_steps, assignment.checks);
    const argv = [program, ...withOwn(ours, settings)];
    const ended = await runProgram(
      { ...assignment, env: { ...assignment.env, ...cli.env?.(access) } },
      argv,
      (stdout) => {
        const { input_tokens, output_tokens } = cli.read(stdout);
        return { calls: 1, input_tokens, output_tokens };
      },
    );
    const { text, error, isAtBound } = cli.read(ended.stdout);
    if (text !== undefined && (isAtBound || (ended.code === 0 && error === undefined))) return text;
    const cause = ended.code !== 0 ? ended.how : error === undefined ? "printed no result" : "reported an error";
    const said = `${ended.stderr}\n${error ?? ""}`.trim() || ended.stdout;
    throw failure(assignment, cause, `Run ${namespace} by hand, to see that it is up to date and signed in.`, said);
  };
}

/** A flag in the user's `args` takes the place of ours, as some CLIs refuse one that is given twice. */
function withOwn(ours: string[], { args = [] }: ActorSettings): string[] {
  const isTheirs = (word: string = ""): boolean =>
    word.startsWith("--") && args.some((arg) => arg.split("=")[0] === word);
  const isReplaced = (word: string, index: number): boolean => isTheirs(word.startsWith("-") ? word : ours[index - 1]);
  return [...ours.filter((word, index) => !isReplaced(word, index)), ...args];
}
