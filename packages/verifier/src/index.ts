import { defineHandler, type Handler, type SiteContext } from '@poppy-kit/core'
import { withAuth } from './authenticate.ts'

export {
  authenticateRequest,
  handleNonAgentRequest,
  requireAuth,
  withAuth,
} from './authenticate.ts'
export type { ExternalToken, TokenVerdict } from './external-issuer/external-tokens.ts'
export { type ExternalIssuerOptions, externalIssuer } from './external-issuer/index.ts'
export { createMissingCredentialsError } from './versions/missing-credentials.ts'

/**
 * Authenticates every agent request and sets `req.poppy` or `ctx.state.poppy`. Non-agent requests pass unchanged.
 *
 * @example
 * app.use(verifier(site))
 */
export function verifier(site: SiteContext): Handler {
  site.registry.register('verifier', { state: 'ephemeral' })
  return defineHandler(site, (ctx) => withAuth(ctx, continueRequest))
}

function continueRequest(): undefined {
  return undefined
}
