import type { ServerResponse } from 'node:http'

type ResponseMethod = (...args: unknown[]) => unknown

const PATCHED_METHODS = ['setHeader', 'appendHeader', 'writeHead', 'write', 'end'] as const
/** A secret is matched in segments, so that a boundary between two writes exposes one segment at most. */
const SEGMENT_PATTERN = /.{8}/g
const SEGMENTS_PER_SECRET = 5
/** A stream calls `actAs` repeatedly, so only the most recent secrets are matched. */
const MAX_SEGMENTS = 8 * SEGMENTS_PER_SECRET

const redactions = new WeakMap<ServerResponse, { segments: string[]; pattern: RegExp }>()

/** Overwrites `secret` in the headers and body that are written from now on. The length of the body does not change. */
export function redactFromResponse(response: ServerResponse, secret: string): void {
  const previous = redactions.get(response)
  const added = secret.match(SEGMENT_PATTERN)?.slice(0, SEGMENTS_PER_SECRET) ?? [secret]
  const segments = [...(previous?.segments ?? []), ...added].slice(-MAX_SEGMENTS)
  redactions.set(response, { segments, pattern: new RegExp(segments.map(RegExp.escape).join('|'), 'g') })
  if (previous) return
  // Compression middleware would hide the secret from the pattern.
  response.req.headers['accept-encoding'] = 'identity'

  const wrap =
    (method: ResponseMethod): ResponseMethod =>
    (...args) => {
      const { pattern } = redactions.get(response) as { pattern: RegExp }
      return method.apply(
        response,
        args.map((arg) => redactValue(arg, pattern)),
      )
    }
  for (const name of PATCHED_METHODS) {
    let method = wrap(response[name] as ResponseMethod)
    // A later patch is wrapped too, because it may store the response, as an approved operation does.
    Object.defineProperty(response, name, {
      configurable: true,
      get: () => method,
      set(replacement: ResponseMethod) {
        method = wrap(replacement)
      },
    })
  }
}

/** Returns `value` with each match of `pattern` overwritten, if it is a body chunk, a header value or a set of headers. */
function redactValue(value: unknown, pattern: RegExp): unknown {
  if (typeof value === 'string') return value.replace(pattern, (match) => 'x'.repeat(match.length))
  if (value instanceof Uint8Array) {
    const text = Buffer.from(value.buffer, value.byteOffset, value.byteLength).toString('latin1')
    return text.search(pattern) < 0 ? value : Buffer.from(redactValue(text, pattern) as string, 'latin1')
  }
  if (Array.isArray(value)) return value.map((item) => redactValue(item, pattern))
  if (typeof value !== 'object' || value === null) return value
  return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, redactValue(item, pattern)]))
}
