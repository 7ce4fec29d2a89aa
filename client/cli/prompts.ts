// Questions for a person at a terminal. A bundle of its own, to keep the library off the start-up path.
import { createInterface } from "node:readline";
import confirm from "@inquirer/confirm";
import password from "@inquirer/password";
import { UserError } from "../../shared/errors";

const ON_STDERR = { output: process.stderr };

export function askYesNo(message: string, byDefault: boolean = true): Promise<boolean> {
  return confirm({ message, default: byDefault }, ON_STDERR).catch(interrupted);
}

export function askSecret(message: string): Promise<string> {
  return password({ message }, ON_STDERR).catch(interrupted);
}

/** Returns the index of the choice, or undefined if the person makes none. The texts must be printable. */
export async function askChoice(message: string, choices: string[]): Promise<number | undefined> {
  const listed = choices.map((choice, index) => `  [${index + 1}] ${choice}\n`);
  process.stderr.write(`${message}\n${listed.join("")}`);
  const prompt = `A number from 1 to ${choices.length}, or Enter to choose later: `;
  const lines = createInterface({ input: process.stdin, prompt, ...ON_STDERR });
  try {
    lines.prompt();
    for await (const line of lines) {
      if (line.trim() === "") return undefined;
      if (choices[Number(line) - 1] !== undefined) return Number(line) - 1;
      lines.prompt();
    }
  } finally {
    lines.close();
  }
  throw new UserError("interrupted", "interrupted");
}

function interrupted(error: Error): never {
  throw error.name === "ExitPromptError" ? new UserError("interrupted", "interrupted") : error;
}
