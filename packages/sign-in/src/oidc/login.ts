import { Form, type Reply, type RequestContext, redirectReply, type SiteContext, toSiteContext } from '@poppy-kit/core'
import { ConfigError, ProtocolError } from '@poppy-kit/protocol'
import { deriveId, randomId, sha256 } from '@poppy-kit/protocol/node'
import { rejectAgentRequest } from '../consent/logged-in-user.ts'
import { HostCookie } from '../cookies.ts'
import type { Login, LoginMethod } from '../login.ts'
import { PageLoginRepository } from '../page-logins.ts'
import { createLoginFailedError, type LoginAttempt, OidcClient } from './client.ts'
import { type OidcClaims, type OidcLoginOptions, type OidcSettings, resolveOidcOptions } from './options.ts'

const CALLBACK_PATH = 'login/callback'

/**
 * Logs users in at the company's OAuth or OpenID Connect server, for a site that has no login page.
 * The login is valid only for the pages of `signIn`. Requires the package `openid-client`.
 *
 * @example
 * app.use(signIn(site, { login: oidcLogin({ issuer: 'https://id.rooms.example', clientId, clientSecret }) }))
 */
export function oidcLogin(options: OidcLoginOptions): LoginMethod {
  const settings = resolveOidcOptions(options)
  return (site) => new OidcLogin(toSiteContext(site), settings)
}

class OidcLogin implements Login {
  readonly endpoints: Login['endpoints']
  readonly #site: SiteContext
  readonly #settings: OidcSettings
  readonly #client: OidcClient
  readonly #logins: PageLoginRepository
  /** Contains the secret from which login attempts are derived, so that they are stateless and can be concurrent. */
  readonly #attemptCookie: HostCookie

  constructor(site: SiteContext, settings: OidcSettings) {
    this.#site = site
    this.#settings = settings
    this.#client = new OidcClient(site, settings)
    this.#logins = new PageLoginRepository(site, settings.loginSeconds)
    this.#attemptCookie = new HostCookie(site, 'poppy_login_attempt')
    this.endpoints = [
      { kind: 'page', path: site.urls.path(CALLBACK_PATH), keepsOpener: true, GET: (ctx) => this.#handleCallback(ctx) },
    ]
  }

  async account(ctx: RequestContext): Promise<string | undefined> {
    return (await this.#logins.find(ctx))?.account
  }

  async accountName(ctx: RequestContext): Promise<string | undefined> {
    return (await this.#logins.find(ctx))?.name
  }

  async begin(ctx: RequestContext, returnTo: string): Promise<Reply> {
    const { loginSeconds } = this.#settings
    const secret = this.#attemptCookie.read(ctx) ?? randomId(32)
    const statePayload = [
      randomId(),
      Date.now() + loginSeconds * 1000,
      Buffer.from(returnTo).toString('base64url'),
    ].join('.')
    const url = await this.#client.buildAuthorizationUrl(this.#deriveAttempt(ctx, secret, statePayload))
    this.#attemptCookie.set(ctx, secret, loginSeconds)
    return redirectReply(url)
  }

  async #handleCallback(ctx: RequestContext): Promise<Reply> {
    await rejectAgentRequest(ctx)
    const state = new Form(ctx.query).require('state')
    const secret = this.#attemptCookie.read(ctx)
    const [id, expiresAt, encodedReturnTo = ''] = state.split('.')
    const attempt = secret ? this.#deriveAttempt(ctx, secret, [id, expiresAt, encodedReturnTo].join('.')) : undefined
    const returnTo = Buffer.from(encodedReturnTo, 'base64url').toString()
    // The browser has the secret and can forge `state`, so `returnTo` must be validated as a local path.
    const isLocalPath = /^\/(?![/\\])[!-~]*$/.test(returnTo)
    if (!attempt || sha256(attempt.state) !== sha256(state) || !isLocalPath || !(Number(expiresAt) > Date.now())) {
      throw createLoginFailedError('This login was begun in another browser, or too long ago.')
    }
    const claims = await this.#client.redeemCode(attempt, ctx.query)
    const name = [claims.email, claims.preferred_username, claims.upn, claims.name].find(
      (claim) => typeof claim === 'string',
    )
    await this.#logins.create(ctx, { account: await this.#resolveAccountId(claims), name })
    return redirectReply(returnTo)
  }

  #deriveAttempt({ headers }: RequestContext, secret: string, statePayload: string): LoginAttempt {
    const { urls } = this.#site
    // The cookies are host-only, so the callback must use this host. The Host header only selects a configured origin.
    const origin = urls.origins.find((candidate) => new URL(candidate).host === headers.host?.toLowerCase())
    return {
      redirectUri: origin ? urls.endpoint(CALLBACK_PATH, origin) : urls.issuerEndpoint(CALLBACK_PATH),
      state: `${statePayload}.${deriveId('state', secret, statePayload)}`,
      nonce: deriveId('nonce', secret, statePayload),
      verifier: sha256(`verifier ${secret} ${statePayload}`),
    }
  }

  async #resolveAccountId(claims: OidcClaims): Promise<string> {
    const { accountOf } = this.#settings
    const account = accountOf ? await accountOf(claims) : (claims.sub ?? claims.id)
    if ((typeof account === 'string' && account !== '') || Number.isSafeInteger(account)) return String(account)
    if (accountOf && !account) throw new ProtocolError(403, 'access_denied', 'This login has no account here.')
    throw new ConfigError(
      'invalid_account',
      `oidcLogin: the account id has type ${typeof account}; expected a non-empty string or a safe integer. Pass an accountOf that returns one.`,
    )
  }
}
