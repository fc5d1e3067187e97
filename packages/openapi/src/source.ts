import { readFileSync } from 'node:fs'
import { ConfigError, parseStrictJson, sanitizeLine } from '@poppy-kit/protocol'
import { parse, type YAMLError } from 'yaml'

export const MAX_DEPTH = 256

/** `jsonPointer` is a file path, a JSON Pointer, or both. */
export function createDescriptionError(jsonPointer: string, problem: string): ConfigError {
  return new ConfigError(
    'invalid_openapi',
    sanitizeLine(`The OpenAPI description, at ${jsonPointer}: ${problem}`, 1000),
  )
}

/** Appends escaped tokens to a JSON Pointer (RFC 6901). */
export function appendPointer(jsonPointer: string, ...names: PropertyKey[]): string {
  return [jsonPointer, ...names.map((name) => String(name).replaceAll('~', '~0').replaceAll('/', '~1'))].join('/')
}

/** Reads a JSON or YAML file, regardless of its extension. */
export function readSource(file: string): unknown {
  let text: string
  try {
    text = new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(file))
  } catch (cause) {
    const fix =
      cause instanceof TypeError ? 'Save it as UTF-8' : `Check the path (${(cause as { code?: string }).code})`
    throw new ConfigError('unreadable_openapi', `${file} cannot be read. ${fix}.`, { cause })
  }
  try {
    return parseStrictJson(text, file, MAX_DEPTH)
  } catch {
    if (/^\s*\{\s*"/.test(text)) checkJsonSyntax(text, file)
    // YAML is a superset of JSON. Its parser is much slower, but reports the line of an error in either format.
    return parseYaml(text.replace(/\r\n?/g, '\n'), file)
  }
}

/** Rejects a large truncated JSON file quickly; the YAML parser would take seconds. */
function checkJsonSyntax(text: string, file: string): void {
  try {
    JSON.parse(text)
  } catch (error) {
    const { message } = error as SyntaxError
    // V8 reports either a position or an excerpt.
    const position = /end of JSON input/.test(message) ? text.length : /at position (\d+)/.exec(message)?.[1]
    const line = position === undefined ? '' : ` at line ${text.slice(0, Number(position)).split('\n').length}`
    throw createDescriptionError(
      file,
      `this is not valid JSON. ${message.replace(/ in JSON at position.*/, '')}${line}.`,
    )
  }
}

function parseYaml(text: string, file: string): unknown {
  try {
    return parse(text, { merge: true, maxAliasCount: 100_000, logLevel: 'error' })
  } catch (error) {
    const { message, linePos } = error as YAMLError
    const line = linePos && text.split('\n')[linePos[0].line - 1]?.trim().slice(0, 80)
    const problem = message.replace(/:?\n.*/s, '') + (line ? `, which reads: ${line}` : '.')
    throw createDescriptionError(file, `this is neither JSON nor YAML. ${problem}`)
  }
}
