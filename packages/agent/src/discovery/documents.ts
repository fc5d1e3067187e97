import {
  getWellKnownUrl,
  ISSUER_METADATA_PATH,
  type IssuerMetadata,
  type JsonObject,
  parseJsonObject,
  RESOURCE_METADATA_PATH,
  type ResourceMetadata,
} from '@poppy-kit/protocol'
import { PoppyError } from '../errors.ts'
import { toResponseError } from '../http/error-responses.ts'
import { createJsonGet } from '../http/requests.ts'
import { rethrowAsInvalidResponse } from '../http/response-parsing.ts'
import { discardBody, getRedirectTarget, type Transport } from '../http/transport.ts'
import { parseIssuerMetadata, parseResourceMetadata } from './parsers.ts'

const MAX_REDIRECTS = 5

export interface FetchResult {
  response: Response
  /** The URL of the response, after redirects. */
  url: URL
}

/** Sends a GET without credentials. The transport validates each redirect target. */
export async function followRedirects(
  transport: Transport,
  start: URL,
  signal?: AbortSignal,
  headers?: Record<string, string>,
): Promise<FetchResult> {
  let url = start
  for (let redirectCount = 0; redirectCount <= MAX_REDIRECTS; redirectCount++) {
    const response = await transport.send({
      url,
      method: 'GET',
      headers: { accept: 'application/json', ...headers },
      signal,
    })
    const next = getRedirectTarget(response, url)
    if (!next) return { response, url }
    discardBody(response)
    url = next
  }
  throw new PoppyError('redirected', `${start} redirects more than ${MAX_REDIRECTS} times.`)
}

export async function readDocument(
  transport: Transport,
  fetched: FetchResult,
  signal?: AbortSignal,
): Promise<JsonObject> {
  const text = await readDocumentText(transport, fetched, signal)
  return rethrowAsInvalidResponse(() => parseJsonObject(text, fetched.url.href))
}

export function readDocumentText(
  transport: Transport,
  { response, url }: FetchResult,
  signal?: AbortSignal,
  maxBytes?: number,
): Promise<string> {
  if (response.status === 200) return transport.readText(response, signal, maxBytes)
  const responseError = toResponseError({ response, body: {} }, transport.clock)
  throw response.status === 429
    ? responseError
    : createDiscoveryError(`${url} returned status ${response.status}; expected 200.`, responseError)
}

export async function fetchWithoutRedirects(
  transport: Transport,
  text: string,
  signal?: AbortSignal,
): Promise<FetchResult> {
  const url = transport.validateUrl(text)
  return { response: await transport.send(createJsonGet(url, signal)), url }
}

export async function fetchIssuer(transport: Transport, issuer: string, signal?: AbortSignal): Promise<IssuerMetadata> {
  const fetched = await fetchWithoutRedirects(
    transport,
    getWellKnownUrl(ISSUER_METADATA_PATH, transport.validateUrl(issuer).href),
    signal,
  )
  const document = await readDocument(transport, fetched, signal)
  const metadata = parseIssuerMetadata(document)
  if (metadata.issuer !== issuer) {
    throw createDiscoveryError(
      `The authorization server metadata has issuer "${metadata.issuer}"; expected "${issuer}".`,
    )
  }
  transport.validateUrl(metadata.token_endpoint)
  transport.validateUrl(metadata.revocation_endpoint)
  return metadata
}

/** Returns `undefined` for a 404, the only status that means that the document does not exist. */
export async function fetchResourceMetadata(
  transport: Transport,
  resource: string,
  signal?: AbortSignal,
): Promise<ResourceMetadata | undefined> {
  const fetched = await fetchWithoutRedirects(transport, getWellKnownUrl(RESOURCE_METADATA_PATH, resource), signal)
  if (fetched.response.status === 404) return void discardBody(fetched.response)
  const document = await readDocument(transport, fetched, signal)
  return parseResourceMetadata(document)
}

export function requireEndpoint(
  issuer: IssuerMetadata,
  name: 'authorization_endpoint' | 'device_authorization_endpoint',
): string {
  const endpoint = issuer[name]
  if (!endpoint)
    throw createDiscoveryError(`The issuer's metadata has no ${name}, which the offered sign-in method requires.`)
  return endpoint
}

export function createDiscoveryError(message: string, cause?: Error): PoppyError {
  return new PoppyError('discovery_failed', message, cause && { cause })
}
