/** Control characters, which a terminal interprets, and characters that reorder or hide adjacent text. */
const UNPRINTABLE = /[\p{Cc}\p{Cs}\p{Zl}\p{Zp}\p{Bidi_Control}\u{e0000}-\u{e007f}]/gu

/** Returns `text` as one line with no character that a terminal would interpret. */
export function escapeUnprintable(text: string): string {
  return text.replace(UNPRINTABLE, (char) => (char === '\t' ? '  ' : `\\u{${char.codePointAt(0)?.toString(16)}}`))
}
