import { ValidationError } from './errors.ts'

export type JsonObject = Record<string, unknown>

const QUOTE = 0x22
const BACKSLASH = 0x5c
const COLON = 0x3a
const BRACKET_TO_BRACE = 0x20

export function isJsonObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value)
}

/**
 * `JSON.parse` that rejects nesting beyond `maxDepth` and duplicate property names, on which parsers disagree (RFC 8259
 * §4). `label` names the text in error messages.
 */
export function parseStrictJson(text: string, label: string, maxDepth = 32): unknown {
  const sourcePropertyCount = countSourceProperties(text, label, maxDepth)
  let value: unknown
  try {
    value = JSON.parse(text)
  } catch {
    throw new ValidationError(`${label} is not valid JSON.`)
  }
  if (countParsedProperties(value) !== sourcePropertyCount)
    throw new ValidationError(`${label} repeats a JSON member name.`)
  return value
}

export function parseJsonObject(text: string, label: string, maxDepth?: number): JsonObject {
  const value = parseStrictJson(text, label, maxDepth)
  if (!isJsonObject(value)) throw new ValidationError(`${label} must be a JSON object.`)
  return value
}

/** Serializes `value` with sorted keys, so that property order does not affect the result. */
export function toSortedJson(value: unknown): string {
  const sortProperties = (_name: string, property: unknown): unknown =>
    isJsonObject(property)
      ? Object.fromEntries(Object.entries(property).sort(([a], [b]) => (a < b ? -1 : 1)))
      : property
  return JSON.stringify(value, sortProperties)
}

/** Counts the colons outside strings. Valid JSON has exactly one for each property. */
function countSourceProperties(text: string, label: string, maxDepth: number): number {
  let propertyCount = 0
  let depth = 0
  for (let index = 0; index < text.length; index++) {
    const char = text.charCodeAt(index)
    if (char === QUOTE) index = findStringEnd(text, index)
    else if (char === COLON) propertyCount++
    else if ((char | BRACKET_TO_BRACE) === 0x7d) depth--
    else if ((char | BRACKET_TO_BRACE) === 0x7b && ++depth > maxDepth) {
      throw new ValidationError(`${label} nests deeper than ${maxDepth} levels.`)
    }
  }
  return propertyCount
}

function findStringEnd(text: string, start: number): number {
  for (let end = text.indexOf('"', start + 1); end !== -1; end = text.indexOf('"', end + 1)) {
    let backslashes = 0
    while (text.charCodeAt(end - backslashes - 1) === BACKSLASH) backslashes++
    if (backslashes % 2 === 0) return end
  }
  return text.length
}

function countParsedProperties(value: unknown): number {
  if (typeof value !== 'object' || value === null) return 0
  const children = Object.values(value)
  let propertyCount = Array.isArray(value) ? 0 : children.length
  for (const child of children) propertyCount += countParsedProperties(child)
  return propertyCount
}
