/** Controls, bidi marks and other characters with no shape. A joiner inside an emoji is part of its shape. */
const HIDDEN =
  /(?![\n\t])(?!(?<=[\p{Extended_Pictographic}\p{Emoji_Modifier}]\ufe0f?)\u200d)[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu;

/** Writes as escapes the characters with which a command, a path or output could pass for another. */
export function visible(text: string): string {
  return text.replace(HIDDEN, (character) => {
    const hex = (character.codePointAt(0) ?? 0).toString(16);
    return hex.length > 4 ? `\\u{${hex}}` : `\\u${hex.padStart(4, "0")}`;
  });
}
