import { basename, resolve } from "node:path";
import { type Command, forEachChild, parse, type Redirection, type SyntaxNode } from "unbash";
import { LIMITS } from "../../../shared/limits";
import { Variables } from "./variables";
import { assignVariable, expandToWords, expandWord, type ShellWord } from "./words";

/** Programs that run the rest of their arguments as a command. */
const WRAPPERS = new Set(
  "bun bunx builtin command doas env exec nice node nohup npm npx pnpm pnpx setsid stdbuf sudo time timeout watch xargs yarn".split(
    " ",
  ),
);
const WRAPPER_ARGUMENT = /^(-.*|\w+=.*|[\d.]+[smhd]?|exec|dlx|x)$/s;
const SHELLS = new Set(["sh", "bash", "dash", "zsh", "ksh", "fish", "script", "su"]);
const SUBSHELLS = new Set(["Subshell", "CommandExpansion", "ProcessSubstitution"]);
const MAX_NESTED_SHELLS = 5;

/** One command of a shell line, with the folder that it runs in. */
export interface SimpleCommand {
  /** The whole line that it is part of. */
  line: { text: string; cwd: string; env: Record<string, string> };
  /** Its words as they were written. */
  text: string;
  /** Every word, wrappers such as `env` and `npx` included. */
  words: ShellWord[];
  /** The program within the wrappers, without its folder. Empty for a bare redirection. */
  program: string;
  args: ShellWord[];
  isWrapped: boolean;
  /** It is in a statement that ends with `&`. */
  isBackground?: boolean;
  writesTo: ShellWord[];
  readsFrom: ShellWord[];
  /** The text of its here-documents. */
  input: string;
  cwd: string;
}

/** Every command that a line may run, those in substitutions, `eval` and `sh -c` included. */
export function commandsIn(line: string, cwd: string, env: Record<string, string>): SimpleCommand[] {
  const reader = new LineReader({ text: line, cwd, env }, cwd, new Variables({ ...env, PWD: cwd }));
  reader.read(line);
  return reader.commands;
}

export function spellCommand({ name, args }: Command): string {
  return [name ?? [], args]
    .flat()
    .map(({ text }) => text)
    .join(" ");
}

class LineReader {
  readonly commands: SimpleCommand[] = [];
  private depth = 0;

  constructor(
    private readonly line: SimpleCommand["line"],
    private cwd: string,
    private readonly variables: Variables,
  ) {}

  read(line: string): void {
    if (this.depth++ <= MAX_NESTED_SHELLS) this.visit(parse(line));
    this.depth--;
  }

  private visit(node: SyntaxNode): void {
    if (SUBSHELLS.has(node.type)) this.inSubshell(() => this.visitChildren(node));
    else if (node.type === "Statement" && node.background) this.visitInBackground(node);
    else if (node.type === "Pipeline" && node.commands.length > 1)
      for (const command of node.commands) this.inSubshell(() => this.visit(command));
    else if (node.type === "Command") this.run(node);
    else {
      if (node.type === "For") this.variables.set(node.name.value, undefined);
      this.visitChildren(node);
      if (node.type === "Redirected") this.add("", [], node.redirects);
    }
  }

  private visitInBackground(node: SyntaxNode): void {
    const first = this.commands.length;
    this.inSubshell(() => this.visitChildren(node));
    for (const command of this.commands.slice(first)) command.isBackground = true;
  }

  private visitChildren(node: SyntaxNode): void {
    forEachChild(node, (child) => void this.visit(child));
  }

  private inSubshell(work: () => void): void {
    const { cwd } = this;
    this.variables.scoped(work);
    this.cwd = cwd;
  }

  private run(node: Command): void {
    const { variables } = this;
    this.visitChildren(node);
    const written = [node.name, ...node.args].filter((word) => word?.type === "Word");
    const command = this.add(
      spellCommand(node),
      written.flatMap((word) => expandToWords(word, variables)),
      node.redirects,
    );
    // Assignments before a program hold for that program alone, and not yet for its words.
    const leading = node.prefix.filter((item) => item.type === "Assignment");
    variables.scoped(
      () => {
        for (const item of [...leading, ...node.args]) if (item.type === "Assignment") assignVariable(variables, item);
        this.follow(command);
      },
      new Set(node.name ? leading.map(({ name }) => name) : []),
    );
  }

  /** What a command does to the shell itself, and the script that it runs. */
  private follow(command: SimpleCommand): void {
    const { program } = command;
    const texts = command.args.map(({ text }) => text);
    if (program === "cd" || program === "pushd") this.enter(texts.find((text) => !/^-./.test(text)));
    else if (program === "unset" || program === "read")
      for (const name of texts) this.variables.set(name, program === "unset" ? "" : undefined);
    else if (program === "eval") this.read(texts.join(" "));
    else if (SHELLS.has(program)) {
      const flag = texts.findIndex((text) => /^-[a-z]*c[a-z]*$/.test(text));
      const script = flag === -1 ? command.input : (texts[flag + 1] ?? "");
      if (script === "") return;
      // What the script runs says more than that a shell was given some text.
      Object.assign(command, { program: "", args: [], input: "" });
      this.inSubshell(() => this.read(script));
    }
  }

  private enter(written: string | undefined): void {
    const target = written === "-" ? this.variables.get("OLDPWD") : (written ?? this.variables.get("HOME"));
    const folder = resolve(this.cwd, target ?? ".");
    if (folder.length > LIMITS.pathBytes) return;
    this.variables.set("OLDPWD", this.cwd);
    this.variables.set("PWD", folder);
    this.cwd = folder;
  }

  private add(text: string, words: ShellWord[], redirects: readonly Redirection[]): SimpleCommand {
    const start = startOfProgram(words);
    const command: SimpleCommand = {
      line: this.line,
      text,
      words,
      program: basename(words[start]?.text ?? ""),
      args: words.slice(start + 1),
      isWrapped: start > 0,
      writesTo: [],
      readsFrom: [],
      input: "",
      cwd: this.cwd,
    };
    for (const redirect of redirects) {
      if (redirect.type === "HereDoc") command.input += redirect.body.text;
      if (redirect.type === "HereDoc" || !redirect.target) continue;
      const target = expandWord(redirect.target, this.variables);
      if (redirect.type === "HereString") command.input += `${target.text}\n`;
      else if (redirect.operator === "<") command.readsFrom.push(target);
      else if (!(redirect.operator.endsWith("&") && /^(\d+-?|-)$/.test(target.text))) command.writesTo.push(target);
    }
    this.commands.push(command);
    return command;
  }
}

function startOfProgram(words: ShellWord[]): number {
  let start = 0;
  while (WRAPPERS.has(basename(words[start]?.text ?? ""))) {
    const wrapper = start++;
    // Node's next word may be a script's text, and no program.
    if (basename(words[wrapper]?.text ?? "") === "node") return wrapper;
    while (WRAPPER_ARGUMENT.test(words[start]?.text ?? "")) start++;
    if (start >= words.length) return wrapper;
  }
  return start;
}
