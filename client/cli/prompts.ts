// Questions for a person at a terminal. A bundle of its own, to keep the library off the start-up path.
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

function interrupted(error: Error): never {
  throw error.name === "ExitPromptError" ? new UserError("interrupted", "interrupted") : error;
}
