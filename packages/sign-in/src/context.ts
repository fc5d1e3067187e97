import type { SiteContext } from '@poppy-kit/core'
import type { HostCookie } from './cookies.ts'
import type { Login } from './login.ts'
import type { DisconnectedAgents } from './mediated/disconnected-agents.ts'
import type { SignInSettings } from './options.ts'
import type { PageLoginRepository } from './page-logins.ts'
import type { AuthorizationRequestRepository } from './request-repository.ts'

/** The settings and services of one `signIn` middleware. */
export interface SignInContext {
  site: SiteContext
  settings: SignInSettings
  login: Login
  /** The logins that a single-page app passes to the pages. Defined only with `consentUrl` and without `login`. */
  appLogins: PageLoginRepository | undefined
  requests: AuthorizationRequestRepository
  /** Defined only if mediated sign-in is enabled. */
  disconnectedAgents: DisconnectedAgents | undefined
  /** Contains the secret that binds CSRF tokens and pushed requests to one browser. */
  browserCookie: HostCookie
  /** Contains the path to resume at after login. */
  resumeCookie: HostCookie
}
