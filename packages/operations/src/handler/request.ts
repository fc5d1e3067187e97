// The request that the site's own handler executes, and what the user sees of it.
import type { RouteInput } from '@poppy-kit/core'
import { isJsonObject, type JsonObject, toSortedJson } from '@poppy-kit/protocol'

/** A request to a route whose own handler performs the operation. 0.1 stores it until the operation starts or ends. */
export interface HandlerRequest {
  /** The value of `terms.request`: the request without its ignored fields. */
  terms: RouteInput & { method: string; path: string }
  /** The original request target. */
  url: string
  /** The original values of `STORED_HEADERS`. */
  headers: Record<string, string>
  /** The parsed body with its ignored fields, or `undefined` if the request has none. */
  body?: unknown
}

const JSON_TYPE_PATTERN = /^application\/([\w.-]+\+)?json$/

export function getMediaType(contentType: unknown): string {
  return String(contentType ?? '')
    .replace(/;.*/s, '')
    .trim()
    .toLowerCase()
}

export function isJsonType(contentType: unknown): boolean {
  return JSON_TYPE_PATTERN.test(getMediaType(contentType))
}

/**
 * Appends to `summary` each value of the request that `terms` does not have under the same name, because the handler
 * can read all of them (Operations 3 §3).
 */
export function appendOmittedValues(summary: string, terms: JsonObject, request: HandlerRequest['terms']): string {
  const { params, query, body } = request
  const lines = [params, query, isJsonObject(body) ? body : { body }]
    // Sorted, so that the order of the request's properties does not change the terms.
    .flatMap((fields) => Object.entries(fields).sort(([a], [b]) => (a < b ? -1 : 1)))
    .filter(([name, value]) => !Object.hasOwn(terms, name) || !isSameValue(terms[name], value))
    .map(([name, value]) => `- ${/^[\w.[\]-]+$/.test(name) ? name : toVisibleJson(name)}: ${toVisibleJson(value)}`)
  return lines.length > 0 ? `${summary}\n\n${lines.join('\n')}` : summary
}

/** Paths, queries and forms contain only strings, which `propose` may have converted to numbers. */
function isSameValue(term: unknown, value: unknown): boolean {
  return (typeof term === 'number' && String(term) === value) || toSortedJson(term) === toSortedJson(value)
}

/** Also escapes the invisible characters with which a value could start a line or reorder the text around it. */
function toVisibleJson(value: unknown): string {
  return toSortedJson(value).replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, (character) =>
    character.replace(/./gs, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`),
  )
}
