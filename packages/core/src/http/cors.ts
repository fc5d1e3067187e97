import { emptyReply, type Reply } from './reply.ts'
import type { RequestContext } from './request-context.ts'

/**
 * Allows any origin to read the response of an endpoint that uses no cookie. `*` never applies to a request with
 * cookies. The site's own CORS policy, if earlier middleware set one, is kept.
 */
export function allowAnyOrigin({ headers, response }: RequestContext): void {
  if (headers.origin === undefined || response.hasHeader('Access-Control-Allow-Origin')) return
  response.setHeader('Access-Control-Allow-Origin', '*')
  response.setHeader('Access-Control-Expose-Headers', 'WWW-Authenticate, DPoP-Nonce, Retry-After')
}

export function isPreflight({ method, headers }: RequestContext): boolean {
  return method === 'OPTIONS' && headers['access-control-request-method'] !== undefined
}

export function createPreflightReply(allowedMethods: string): Reply {
  return emptyReply(204, {
    'Access-Control-Allow-Methods': allowedMethods,
    // The wildcard does not cover `Authorization` (Fetch §3.3.4).
    'Access-Control-Allow-Headers': '*, Authorization',
    'Access-Control-Max-Age': '7200',
  })
}
