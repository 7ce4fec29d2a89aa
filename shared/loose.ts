// Reads JSON whose shape nobody promises: an imported file, a model's reply, a host's transcript.

export type Fields = Record<string, unknown>;

/** Undefined if the text is no JSON. */
export function tryJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    if (error instanceof SyntaxError) return undefined;
    throw error;
  }
}

export function isFields(value: unknown): value is Fields {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function fieldsOf(value: unknown): Fields {
  return isFields(value) ? value : {};
}

export function fieldOf(value: unknown, name: string): unknown {
  return fieldsOf(value)[name];
}

/** A single value is a list of one. */
export function listOf(value: unknown): unknown[] {
  return [value ?? []].flat();
}

export function textOf(value: unknown): string {
  return typeof value === "string" ? value.trim() : "";
}

export function textsOf(value: unknown): string[] {
  return listOf(value).map(textOf).filter(Boolean);
}
