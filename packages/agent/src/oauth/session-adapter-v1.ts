import type { DocumentV1 } from '@poppy-kit/protocol'
import { serializeList } from 'structured-headers'
import { findExtension } from '../discovery/profile-v1.ts'
import { DELEGATION_SECONDS, signDelegation, signSessionJwt } from './jwts.ts'
import { generateRandomId, generateSigningKey } from './keys.ts'
import { parseTokenResponse } from './oauth-client.ts'
import type { SessionAdapter, SessionAdapterContext } from './session-adapter.ts'

/** The Session options that apply only to 1.0. */
export interface SessionOptionsV1 {
  /** Distinguishes several agents that one operator runs for a user. 1.0 only. */
  agentId?: string
  /**
   * The extensions to declare if the company lists them, as a map from name to version. The default is those that this
   * client supports: `operations`, `links` and `disclosures`. 1.0 only: draft 0.1 declares them in the client metadata.
   */
  extensions?: Record<string, string>
}

const SUPPORTED_EXTENSIONS = { operations: '3', links: '1', disclosures: '1' }

/** In 1.0, the agent assigns the Session ID, and signs every request with a delegated key (1.0 §5.2). */
export async function createSessionAdapterV1(
  { identity, company, userId, oauth, clock }: SessionAdapterContext,
  { agentId, extensions = SUPPORTED_EXTENSIONS }: SessionOptionsV1,
): Promise<SessionAdapter> {
  const delegatedKey = await generateSigningKey()
  const usesDpop = company.issuer?.dpop_signing_alg_values_supported?.includes('ES256') ?? false
  const declared = Object.entries(extensions)
    .filter(([name, version]) => findExtension(company.document as DocumentV1, name, version))
    .map(([name, version]): [string, Map<string, string>] => [name, new Map([['v', version]])])
  const staticHeaders = {
    'poppy-version': '1.0',
    ...(declared.length > 0 && { 'poppy-extensions': serializeList(declared) }),
  }
  let sessionId = generateRandomId()
  let delegation = { jwt: '', renewAt: 0 }

  async function getDelegation(now: number): Promise<string> {
    if (now >= delegation.renewAt) {
      const jwt = await signDelegation(identity, delegatedKey, { now })
      delegation = { jwt, renewAt: now + DELEGATION_SECONDS * 1000 * 0.9 }
    }
    return delegation.jwt
  }

  return {
    get sessionId() {
      return sessionId
    },
    usesDpop,
    restart() {
      sessionId = generateRandomId()
    },
    async requestToken(grant, { resource }) {
      const body = await oauth.post(oauth.issuer.token_endpoint, { ...grant, resource }, { dpop: usesDpop })
      return parseTokenResponse(body, '1.0')
    },
    async createSessionHeaders(request, options) {
      const now = clock.now()
      const claims = { clientId: identity.clientId, audience: company.id, sessionId, userId, agentId, ...request }
      const jwt = signSessionJwt(delegatedKey, { ...claims, delegation: await getDelegation(now) }, { now, ...options })
      return { ...staticHeaders, 'poppy-session': await jwt }
    },
  }
}
