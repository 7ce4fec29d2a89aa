const REDACTED = "[REDACTED]";
const MIN_SECRET_LENGTH = 8;

const SECRET_WORD = "(?:secret|token|passw(?:or)?d|passphrase|credentials?|(?:api|access|private|secret|hmac)[_-]?key)";
const SECRET_VARIABLE = new RegExp(`${SECRET_WORD}|_(?:KEY|PASS|AUTH|DSN)$`, "i");

// Every repeat is bounded or cannot overlap its neighbour, because the text is a check's output.
const SECRET_SHAPES: [pattern: RegExp, replacement: string][] = [
  [/-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----[\s\S]*?(?:-----END [A-Z ]{0,60}-----|$)/g, REDACTED],
  [
    /\b(?:gh[pousr]_|github_pat_|glpat-|xox[abeprs]-|sk-|[sr]k_(?:live|test)_|npm_(?![a-z]+_)|pypi-|hf_|AIza)[\w-]{16,}/g,
    REDACTED,
  ],
  [/\b(?:AKIA|ASIA)[A-Z0-9]{16}\b/g, REDACTED],
  [/\beyJ[\w-]{8,2000}\.[\w-]{8,8000}\.[\w-]{8,}/g, REDACTED],
  [/(:\/\/[^\s/:@]{0,200}:)[^\s/@]{1,200}@/g, `$1${REDACTED}@`],
  [/\b(Bearer |Authorization: ?Basic )[\w.~+/=-]{12,}/gi, `$1${REDACTED}`],
  // A short value, as in "token: 5", is ordinary test output.
  [
    new RegExp(`(${SECRET_WORD}["']? {0,3}[:=] {0,3}["']?)[^\\s"',;]{${MIN_SECRET_LENGTH - 1},}`, "gi"),
    `$1${REDACTED}`,
  ],
];

/** The values of the variables whose names say that they are secret. */
export function secretsIn(env: Record<string, string | undefined>): string[] {
  return Object.entries(env).flatMap(([name, value]) =>
    value && SECRET_VARIABLE.test(name) && !value.startsWith("/") ? [value] : [],
  );
}

/** Replaces the known secrets, and anything shaped like one. */
export function redact(text: string, secrets: readonly string[]): string {
  const longestFirst = secrets.filter(({ length }) => length >= MIN_SECRET_LENGTH).sort((a, b) => b.length - a.length);
  const withoutKnown = longestFirst.reduce((result, secret) => result.replaceAll(secret, REDACTED), text);
  return SECRET_SHAPES.reduce((result, [pattern, replacement]) => result.replace(pattern, replacement), withoutKnown);
}
