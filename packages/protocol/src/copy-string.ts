/** Copies a substring of a request before it is cached, because a V8 sliced string retains its whole parent string. */
export function copyString(text: string): string {
  return Buffer.from(text).toString()
}
