import { type ApiEntry, isJsonObject, type JsonObject, MAX_URL_LENGTH, parseJsonObject } from '@poppy-kit/protocol'
import { followRedirects, readDocumentText } from '../discovery/documents.ts'
import { createInvalidResponseError } from '../errors.ts'
import { rethrowAsInvalidResponse } from '../http/response-parsing.ts'
import type { Transport } from '../http/transport.ts'

/** An operation of an OpenAPI description. */
export interface ApiOperation {
  /** The HTTP method, in upper case. */
  method: string
  /** The server URL and the path template, with its `{parameters}` unexpanded. */
  url: string
  /** The OpenAPI `operationId`. */
  operationId?: string
  /** The OpenAPI `summary`. */
  summary?: string
}

/** A listed OpenAPI description. */
export interface ApiDescription {
  /** The entry of `apis` in `poppy.json`. */
  entry: ApiEntry
  /** The parsed OpenAPI document. */
  document: JsonObject
  /** The absolute URL of every declared server, without a trailing slash. */
  servers: string[]
  /** The operations of every path. */
  operations: ApiOperation[]
}

const MAX_DESCRIPTION_BYTES = 16 * 1024 * 1024
const METHODS = ['get', 'put', 'post', 'delete', 'options', 'head', 'patch', 'query']

export async function fetchDescription(transport: Transport, entry: ApiEntry): Promise<ApiDescription> {
  const fetched = await followRedirects(transport, transport.validateUrl(entry.url), undefined, {
    accept: 'application/json, */*;q=0.8',
  })
  const text = await readDocumentText(transport, fetched, undefined, MAX_DESCRIPTION_BYTES)
  return parseApiDescription(text, fetched.url, entry)
}

/** Parses an OpenAPI description in JSON or YAML. Relative server URLs resolve against `from`, the response URL. */
export async function parseApiDescription(text: string, from: URL, entry: ApiEntry): Promise<ApiDescription> {
  const document = /^\s*\{/.test(text)
    ? rethrowAsInvalidResponse(() => parseJsonObject(text, entry.url, 128))
    : await parseYaml(text)
  if (!isJsonObject(document) || !document.openapi)
    throw createInvalidResponseError(`${entry.url} is not an OpenAPI description.`)

  const getServers = (node: JsonObject, inherited: string[]): string[] => {
    const serverUrls = [node.servers].flat().flatMap((server) => resolveServerUrl(server, from) ?? [])
    return serverUrls.length > 0 ? serverUrls : inherited
  }
  const defaults = getServers(document, [from.origin])
  const servers = new Set(defaults)
  const operations: ApiOperation[] = []
  for (const [path, item] of getObjectEntries(document.paths)) {
    for (const [method, operation] of [
      ...getObjectEntries(item).filter(([name]) => METHODS.includes(name)),
      // Other methods, in the field of OpenAPI 3.2 or in the equivalent extension for 3.0 and 3.1.
      ...getObjectEntries(item.additionalOperations ?? item['x-oai-additionalOperations']),
    ]) {
      const serverUrls = getServers(operation, getServers(item, defaults))
      if (serverUrls !== defaults) for (const server of serverUrls) servers.add(server)
      const [operationId, summary] = [operation.operationId, operation.summary].map(toOptionalString)
      operations.push({ method: method.toUpperCase(), url: serverUrls[0] + path, operationId, summary })
    }
  }
  return { entry, document, servers: [...servers], operations }
}

async function parseYaml(text: string): Promise<unknown> {
  const { parse } = await import('yaml')
  try {
    // The duplicate key check takes quadratic time.
    return parse(text, { logLevel: 'error', uniqueKeys: false })
  } catch {
    return undefined
  }
}

function resolveServerUrl(server: unknown, base: URL): string | undefined {
  if (!isJsonObject(server) || typeof server.url !== 'string' || server.url.length > MAX_URL_LENGTH) return undefined
  const variables = new Map(getObjectEntries(server.variables))
  const expandedUrl = server.url.replace(
    /\{([^{}]+)\}/g,
    (_, name) => toOptionalString(variables.get(name)?.default)?.slice(0, MAX_URL_LENGTH) ?? '',
  )
  const url = URL.parse(expandedUrl, base.href)
  return url ? url.origin + url.pathname.replace(/\/$/, '') : undefined
}

function getObjectEntries(value: unknown): [string, JsonObject][] {
  const entries = isJsonObject(value) ? Object.entries(value) : []
  return entries.filter((entry): entry is [string, JsonObject] => isJsonObject(entry[1]))
}

function toOptionalString(value: unknown): string | undefined {
  return typeof value === 'string' ? value : undefined
}
