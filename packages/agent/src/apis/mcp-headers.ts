// MCP 2026-07-28 repeats parts of a request in its headers, so that gateways can route it without reading the body.
import { isJsonObject, type JsonObject } from '@poppy-kit/protocol'

/** RFC 9110 §5.6.2. */
const HEADER_NAME_PATTERN = /^[\w!#$%&'*+.^`|~-]+$/

/** Returns the headers for `method` and `params`. `inputSchema` is that of the called tool, if it is known. */
export function createRoutingHeaders(
  method: string,
  params: JsonObject,
  inputSchema: JsonObject | undefined,
): Record<string, string> {
  return {
    'mcp-method': method,
    ...(typeof params.name === 'string' && { 'mcp-name': encodeHeaderValue(params.name) }),
    ...Object.fromEntries(getArgumentHeaders(inputSchema, params.arguments)),
  }
}

/** Returns a header for each primitive value whose schema has `x-mcp-header`. */
function getArgumentHeaders(schema: unknown, value: unknown): [string, string][] {
  if (!isJsonObject(schema)) return []
  if (isJsonObject(value))
    return Object.entries(value).flatMap(([key, member]) => getArgumentHeaders(Object(schema.properties)[key], member))
  const name = schema['x-mcp-header']
  if (typeof name !== 'string' || !HEADER_NAME_PATTERN.test(name)) return []
  if (!['string', 'number', 'boolean'].includes(typeof value)) return []
  return [[`mcp-param-${name}`, encodeHeaderValue(String(value))]]
}

/** Uses MCP's Base64 form unless `text` is visible ASCII that cannot be mistaken for that form. */
function encodeHeaderValue(text: string): string {
  const isPlain = /^[!-~]+$/.test(text) && !text.startsWith('=?base64?')
  return isPlain ? text : `=?base64?${new TextEncoder().encode(text).toBase64()}?=`
}
