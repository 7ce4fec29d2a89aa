// Programs that only look at the project. The Node probe and the reader of a command line share this list.

/** Each with the words that its arguments need, if it would otherwise write. */
const LINTERS: [program: RegExp, needs?: RegExp][] = [
  [/^(eslint|xo|standard|semistandard|ts-standard|oxlint|stylelint|markdownlint(-cli2)?|jshint|tsd|knip|cspell)$/],
  [/^(mypy|pyright|flake8|pylint|pyflakes|pycodestyle|bandit|staticcheck|shellcheck)$/],
  [/^(prettier|black|isort)$/, / (--check(-only)?|-c|--list-different) /],
  [/^(tsc|tsgo|vue-tsc)$/, / --noEmit (?!false )/],
  [/^biome$/, /^ (check|lint|ci|format) /],
  [/^ruff$/, /^ check |^ format .*--(check|diff) /],
  [/^go$/, /^ vet /],
  [/^gofmt$/, / -[ld] /],
  [/^golangci-lint$/, /^ run /],
  [/^cargo$/, /^ (\+\S+ )?(clippy |check |fmt .*--check )/],
];
const WRITES = / (--(fix|write|apply|output)\S*|-[wo]) /;

export function isLinter(program: string, args: string[]): boolean {
  const text = ` ${args.map((word) => `${word} `).join("")}`;
  return !WRITES.test(text) && LINTERS.some(([name, needs]) => name.test(program) && (needs?.test(text) ?? true));
}
