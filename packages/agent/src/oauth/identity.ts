import type { ClientMetadata } from '@poppy-kit/protocol'
import type { JWK } from 'jose'
import type { SigningKey } from './keys.ts'

/** The agent's identity, which is the same for every company and user. */
export interface Identity {
  /** The URL at which {@link clientMetadata} is published. */
  readonly clientId: string
  /** The signing key. Its public key must be in the published {@link keySet}. */
  readonly key: SigningKey
  /** The redirect URI of direct sign-in. It must be one of the published `redirect_uris`. */
  readonly redirectUri?: string
}

/** Builds the document to publish at `clientId`. It declares support for draft 0.1 operations. */
export function clientMetadata(identity: Identity, about: { name: string; jwksUri: string }): ClientMetadata {
  return {
    client_id: identity.clientId,
    client_name: about.name,
    jwks_uri: about.jwksUri,
    redirect_uris: identity.redirectUri ? [identity.redirectUri] : [],
    token_endpoint_auth_method: 'private_key_jwt',
    extensions: { operations: { version: '1' } },
  }
}

/** Builds the JWK Set to publish at `jwks_uri`. */
export function keySet(...keys: SigningKey[]): { keys: JWK[] } {
  return { keys: keys.map(({ publicJwk, kid, alg }) => ({ ...publicJwk, kid, alg, use: 'sig' })) }
}
