import {
  type Awaitable,
  type Endpoint,
  getCurrentAccount,
  type Reply,
  type RequestContext,
  redirectReply,
  type Site,
  type SiteContext,
} from '@poppy-kit/core'
import { ConfigError, ProtocolError } from '@poppy-kit/protocol'
import { resolveLocation } from './locations.ts'
import type { AgentDisplayInfo, SignInSettings } from './options.ts'

/** Identifies the user on the sign-in pages. It is never called for a request with an agent's credentials. */
export interface Login {
  /** Returns the id of the logged-in account, or `undefined` if there is none. */
  account(ctx: RequestContext): Awaitable<string | undefined>
  /** Returns the response that starts a login, after which the user must be redirected to the path `returnTo`. */
  begin(ctx: RequestContext, returnTo: string, agent: AgentDisplayInfo | undefined): Awaitable<Reply>
  /** Returns the account's display name. The `accountName` option of `signIn` takes precedence. */
  accountName?(ctx: RequestContext, account: string): Awaitable<string | undefined>
  /** Additional endpoints to serve, such as an OAuth callback. */
  endpoints?: readonly Endpoint[]
}

/** The type of the `login` option: a factory that is called once, at startup. */
export type LoginMethod = (site: Site) => Login

export function createLogin(site: SiteContext, { login, loginUrl, consentUrl, direct, device }: SignInSettings): Login {
  if (login && loginUrl)
    throw new ConfigError('login_conflict', 'signIn() received both login and loginUrl; expected only one of them.')
  if (login) return login(site)
  if ((direct || device) && !site.login.currentAccount) {
    throw new ConfigError(
      'current_account_required',
      'signIn() requires currentAccount, which is not set. Pass createSite({ currentAccount }), such as (req) => req.user?.id.',
    )
  }
  if ((direct || device) && !loginUrl && !consentUrl) {
    throw new ConfigError(
      'login_url_required',
      "signIn() requires loginUrl, login or consentUrl, and none is set. Pass { loginUrl: '/login' }, or consentUrl for a single-page app.",
    )
  }
  return {
    account: (ctx) => getCurrentAccount(ctx),
    accountName: async (ctx, account) => (await site.login.accountName?.(ctx.frameworkRequest, account)) ?? undefined,
    begin(_ctx, returnTo, agent) {
      if (!loginUrl) throw createLoginRequiredError()
      return redirectReply(
        resolveLocation(site, 'loginUrl', typeof loginUrl === 'string' ? loginUrl : loginUrl(returnTo, agent)),
      )
    },
  }
}

export function createLoginRequiredError(): ProtocolError {
  return new ProtocolError(401, 'login_required', 'No user is logged in.')
}
