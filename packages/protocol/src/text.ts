/**
 * Makes untrusted text safe for one line of a page, log or terminal: removes control and bidi characters, and
 * truncates.
 */
export function sanitizeLine(text: string, maxLength: number): string {
  const line = text.replace(/[\p{Cc}\p{Cs}\p{Zl}\p{Zp}\p{Bidi_Control}\s]+/gu, ' ').trim()
  const chars = [...line]
  return chars.length > maxLength ? `${chars.slice(0, maxLength - 1).join('')}…` : line
}
