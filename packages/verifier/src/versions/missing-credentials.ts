import { createChallenge, invalidToken, type RequestContext } from '@poppy-kit/core'
import { invalidSession, ProtocolError } from '@poppy-kit/protocol'

/** The error for a request without agent credentials, in the version detected from its headers and `site.versions`. */
export function createMissingCredentialsError(ctx: RequestContext): ProtocolError {
  const { site } = ctx
  if (ctx.getHeader('poppy-version') !== undefined && site.versions.includes('1.0')) return createMissingSessionError()
  const route = ctx.route
  const description = 'The request has no agent access token or Poppy-Session header.'
  if (site.versions.includes('0.1')) return invalidToken(site, { version: '0.1', route }, description)
  return new ProtocolError(401, 'invalid_token', description, {
    headers: createChallenge(site, { version: '1.0', route }, {}),
  })
}

export function createMissingSessionError(): ProtocolError {
  return invalidSession('The Poppy-Session header is missing.')
}
