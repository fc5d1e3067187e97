/** A request with a buffered body, which can be sent more than once. */
export interface BufferedRequest {
  url: URL
  method: string
  headers?: Record<string, string>
  body?: string | Uint8Array
  signal?: AbortSignal
  /** The long-poll duration, which extends the timeout. */
  longPollSeconds?: number
}

/** Buffers the body, so that the request can be signed and sent again. */
export async function toBufferedRequest(url: URL, init: RequestInit = {}): Promise<BufferedRequest> {
  const { method, headers, body } = init
  const request = new Request(url, { method: method?.toUpperCase(), headers, body, duplex: 'half' })
  return {
    url,
    method: request.method,
    headers: Object.fromEntries(request.headers),
    body: request.body ? new Uint8Array(await request.arrayBuffer()) : undefined,
    signal: init.signal ?? undefined,
  }
}

export function isWrite({ method }: BufferedRequest): boolean {
  return method !== 'GET' && method !== 'HEAD'
}

export function createJsonPost(url: URL, body: unknown, signal: AbortSignal | undefined): BufferedRequest {
  const headers = { 'content-type': 'application/json', accept: 'application/json' }
  return { url, method: 'POST', headers, body: JSON.stringify(body), signal }
}

export function createJsonGet(url: URL, signal: AbortSignal | undefined): BufferedRequest {
  return { url, method: 'GET', headers: { accept: 'application/json' }, signal }
}
