import { type Filler, type Report, type Size, type Value, WIREFRAME_LIMITS } from "./model";
import type { Property } from "./properties";
import { didYouMean, shown } from "./suggest";
import type { Token } from "./tokens";

export const NUMBER = /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i;

/** The token as a value of this property, or nothing once its fault is reported. */
export function readValue(name: string, property: Property, token: Token, report: Report): Value | undefined {
  const { value, quoted } = token;
  const key = token.key ?? name;
  const refuse = (message: string): undefined => void report(token.column, message);
  if (value === "" && !quoted) return refuse(`${key}= has no value; write it right after the =, with no space`);
  if (property.type === "text") {
    return quoted ? value : refuse(`text must be quoted; write ${key}="${shown(value)}"`);
  }
  if (property.type === "icon" || property.type === "path" || property.type === "reference") return value;

  const read = readSetting(property, value);
  if (read === undefined) return refuse(`${key} cannot be "${shown(value)}"; ${expected(property, value)}`);
  if (quoted && property.type !== "ratio") return refuse(`only drawn text takes quotes; write ${key}=${shown(value)}`);
  return read;
}

function readSetting({ type, values }: Property, word: string): Value | undefined {
  if (type === "choice") return values?.includes(word) ? word : undefined;
  if (type === "flag") return word === "true" || word === "false" ? word === "true" : undefined;
  if (type === "number") return readNumber(word.replace(/px$/, ""));
  const [width, height = 1, ...more] = word.split(/[:/]/).map((part) => readNumber(part) ?? 0);
  return width && width > 0 && height > 0 && more.length === 0 ? width / height : undefined;
}

function expected({ type, values = [] }: Property, word: string): string {
  if (type === "flag") return "use true or false";
  if (type === "number") return "use a number, such as 2";
  if (type === "ratio") return "use a ratio, such as 16:9";
  return didYouMean(word, values, `use one of ${values.join(", ")}`);
}

function readNumber(word: string): number | undefined {
  if (!NUMBER.test(word)) return undefined;
  return Math.max(-WIREFRAME_LIMITS.number, Math.min(WIREFRAME_LIMITS.number, Number(word)));
}

export function readSize(word: string): Size | undefined {
  if (word === "*") return { unit: "weight", amount: 1 };
  const amount = readNumber(word.replace(/(?:px|%)$/, ""));
  if (amount === undefined || amount < 0) return undefined;
  return { unit: word.endsWith("px") ? "px" : word.endsWith("%") ? "percent" : "weight", amount };
}

export function readFiller(word: string): Filler | undefined {
  if (/^_+$/.test(word)) return { unit: "words", amount: Math.min(word.length, 3) * 3 - 1 };
  const [, digits, unit] = /^~(\d+)([wl]?)$/.exec(word) ?? [];
  if (digits === undefined) return undefined;
  return unit === "w"
    ? { unit: "words", amount: Math.min(Number(digits), 300) }
    : { unit: "lines", amount: Math.min(Number(digits), 30) };
}
