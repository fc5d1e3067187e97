import { randomUUID } from 'node:crypto'
import {
  generateSigningKey,
  type Identity,
  type SigningKey,
  type SignOptions,
  signDelegation,
  signSessionJwt,
} from '@poppy-kit/agent'
import type { HttpRequest } from '../runner/http-client.ts'

/** Overrides that are applied to a valid request. */
export interface RequestOverrides {
  /** Overrides for the Session JWT. */
  session?: SignOptions
  /** Overrides for the delegation. */
  delegation?: SignOptions
  /** Signs the delegation in place of the Session's identity. */
  identity?: Identity
  /** The delegated key, in place of the Session's. */
  delegatedKey?: SigningKey
  /** A Bearer token to send. */
  token?: string
  /** Headers to replace. An `undefined` value removes the header. */
  headers?: HttpRequest['headers']
}

/** A signed-out 1.0 Session of the test agent. */
export interface SessionV1 {
  /** The test agent's identity. */
  identity: Identity
  /** A key that is not in the agent's key set and is bound to no token. */
  unknownKey: SigningKey
  /** Returns `request` with the Session's credentials. */
  signRequest(request: HttpRequest, overrides?: RequestOverrides): Promise<HttpRequest>
}

export async function startSessionV1(identity: Identity, audience: string, version: string): Promise<SessionV1> {
  const [key, unknownKey] = await Promise.all([generateSigningKey(), generateSigningKey()])
  const parameters = { clientId: identity.clientId, audience, sessionId: randomUUID(), userId: randomUUID() }
  return {
    identity,
    unknownKey,
    async signRequest(request, { session, token, headers, delegatedKey = key, ...overrides } = {}) {
      const delegation = await signDelegation(overrides.identity ?? identity, delegatedKey, overrides.delegation)
      // `HttpClient.send` reports the invalid URL.
      if (!URL.canParse(request.url)) return request
      const call = { method: request.json ? 'POST' : 'GET', url: request.url, accessToken: token }
      const jwt = await signSessionJwt(delegatedKey, { ...parameters, ...call, delegation }, session)
      const credentials = { 'poppy-session': jwt, 'poppy-version': version, authorization: token && `Bearer ${token}` }
      return { ...request, headers: { ...request.headers, ...credentials, ...headers } }
    },
  }
}
