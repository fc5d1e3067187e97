import type { Company } from './agent.ts'
import type { ServiceResolver } from './apis/service-resolver.ts'
import type { RetryAfterTracker } from './http/retry-after-tracker.ts'
import type { SessionHttpClient } from './http/session-http-client.ts'
import type { Transport } from './http/transport.ts'
import type { Identity } from './oauth/identity.ts'
import type { OAuthClient } from './oauth/oauth-client.ts'
import type { SessionAdapter } from './oauth/session-adapter.ts'
import type { TokenManager } from './oauth/token-manager.ts'

/** The components of one Session, shared by its features. */
export interface SessionContext {
  readonly identity: Identity
  readonly company: Company
  readonly userId: string
  /** The User ID is temporary, and no account token is ever sent with it (1.0 §5.1). */
  readonly anonymous: boolean
  readonly transport: Transport
  readonly services: ServiceResolver
  readonly oauth: OAuthClient
  readonly adapter: SessionAdapter
  readonly tokens: TokenManager
  readonly httpClient: SessionHttpClient
  readonly retryAfterTracker: RetryAfterTracker
}
