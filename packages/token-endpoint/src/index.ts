import {
  createDocumentHandler,
  createRouter,
  type Handler,
  Nonces,
  parseOptions,
  type SiteContext,
} from '@poppy-kit/core'
import { getWellKnownUrl, ISSUER_METADATA_PATH } from '@poppy-kit/protocol'
import { z } from 'zod'
import { buildIssuerMetadata } from './metadata.ts'
import { handleRevocationRequest } from './revocation.ts'
import { handleTokenRequest } from './token.ts'

/** The options of `tokenEndpoint`. */
export interface TokenEndpointOptions {
  /** Requires a server nonce in every DPoP proof, here and at the APIs, so that proofs cannot be signed in advance. */
  nonces?: boolean
}

const optionsSchema = z.strictObject({ nonces: z.boolean().default(false) })

/**
 * Makes the site an OAuth issuer for agents: its metadata, the Sessions of draft 0.1, refresh and revocation.
 *
 * @example
 * app.use(tokenEndpoint(site))
 */
export function tokenEndpoint(site: SiteContext, options: TokenEndpointOptions = {}): Handler {
  const { nonces } = parseOptions('tokenEndpoint', optionsSchema, options)
  const { registry, hooks, urls } = site
  registry.register('tokenEndpoint', { state: 'ephemeral' })
  registry.issuer = urls.issuer
  if (nonces) hooks.nonces = new Nonces(site)
  registry.addMetadata(() => buildIssuerMetadata(site))

  return createRouter(site, [
    {
      kind: 'api',
      path: new URL(getWellKnownUrl(ISSUER_METADATA_PATH, urls.issuer)).pathname,
      GET: createDocumentHandler(site, () => registry.getMetadata(urls.origin).issuer),
    },
    { kind: 'api', path: urls.path('token'), POST: handleTokenRequest },
    { kind: 'api', path: urls.path('revoke'), POST: handleRevocationRequest },
  ])
}
