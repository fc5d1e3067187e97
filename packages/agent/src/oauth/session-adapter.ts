import type { Audience } from '../apis/service-resolver.ts'
import type { CompanyProfile } from '../discovery/profile.ts'
import type { Clock } from '../time.ts'
import type { Identity } from './identity.ts'
import type { SignedRequest, SignOptions } from './jwts.ts'
import type { Form, OAuthClient, TokenResponse } from './oauth-client.ts'

/** The version-specific parts of a Session: its ID, token requests and request headers. */
export interface SessionAdapter {
  readonly sessionId: string
  /** Whether requests for the default token carry a DPoP proof. */
  readonly usesDpop: boolean
  /** Discards the Session. The next request starts a new one. */
  restart(): void
  /** Posts a grant to the token endpoint. */
  requestToken(grant: Form, audience: Audience): Promise<TokenResponse>
  /** Absent if signed-out requests carry no token. */
  requestSignedOutToken?(audience: Audience): Promise<TokenResponse>
  /** Absent if the access token alone identifies the Session. */
  createSessionHeaders?(request: SignedRequest, options?: SignOptions): Promise<Record<string, string>>
}

export interface SessionAdapterContext {
  identity: Identity
  company: CompanyProfile
  userId: string
  oauth: OAuthClient
  clock: Clock
}
