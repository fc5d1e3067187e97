import type { ServerResponse } from 'node:http'
import type { SiteContext } from '../site/site-context.ts'

type Session = Record<string, unknown> | null | undefined

/** Session keys that conventionally hold a login. */
const LOGIN_KEY_PATTERN = /^(current_?)?(user|account|customer|member)(_?(id|name))?$|^uid$/i

/**
 * Detects login hooks that do not match the site's login, from the calls that the kit makes anyway. Most checks end
 * once the hook has succeeded, which proves that it is configured correctly.
 */
export class LoginDiagnostics {
  readonly #site: SiteContext
  readonly #loginKeys: readonly string[]
  /** The last account that `currentAccount` returned, and the types of its session's login values. */
  #lastLogin: { account: string; types: string[] } | undefined
  #hasAcceptedAccount = false
  #lateLoginCount = 0

  constructor(site: SiteContext, loginKeys: readonly string[] = []) {
    this.#site = site
    this.#loginKeys = loginKeys
  }

  recordCurrentAccount(host: unknown, account: unknown): void {
    if (!account && account !== 0) {
      if (!this.#lastLogin) this.#checkLoggedOutRequest(host)
    } else if (!this.#hasAcceptedAccount || !this.#lastLogin) {
      this.#lastLogin = { account: String(account), types: this.#getLoginTypes(host) }
    }
  }

  recordActAs(host: unknown, account: string | undefined, result: unknown): void {
    if (account === undefined || this.#hasAcceptedAccount) return
    this.#hasAcceptedAccount = result !== false
    if (account !== this.#lastLogin?.account) return
    const { types } = this.#lastLogin
    const fix = "Set the preset's numericIds if the site's ids are numbers, and remove it if they are strings."
    if (result === false) {
      this.#site.warn(
        'account_not_found',
        `actAs rejected the account of the last user who was logged in, and has accepted none. Unless that user was deleted or banned, findUser cannot find the id that currentAccount returns. ${fix}`,
      )
      return
    }
    for (const [index, type] of this.#getLoginTypes(host).entries()) {
      if (type === types[index] || type === 'undefined' || types[index] === 'undefined') continue
      this.#site.warn(
        'account_id_type',
        `actAs wrote a value of type ${type} to session.${this.#loginKeys[index]}, but the site's login writes one of type ${types[index]}. ${fix}`,
      )
    }
  }

  #getLoginTypes(host: unknown): string[] {
    return this.#loginKeys.map((key) => typeof getSession(host)?.[key])
  }

  #checkLoggedOutRequest(host: unknown): void {
    const session = getSession(host)
    const loginKey = this.#findLoginKey(session)
    if (loginKey && !(this.#loginKeys.includes(loginKey) && loginKey !== 'passport')) {
      const fix =
        loginKey === 'passport'
          ? "Mount passport.session() before the kit's middleware."
          : `If that is the login, make currentAccount read it: with sessionLogin, set idKey or userKey to "${loginKey}".`
      this.#site.warn(
        'login_not_recognized',
        `currentAccount returned no account, but the request has session.${loginKey}. ${fix}`,
      )
    } else if (session === undefined && this.#loginKeys.some((key) => key !== 'passport')) {
      // Not an error: express-session also sets no session while its store is unavailable.
      this.#warnOfMissingSession()
    } else if (!loginKey) {
      ;(host as { res?: ServerResponse }).res?.once('finish', () => this.#checkFinishedRequest(host, session))
    }
  }

  /** Detects session middleware that ran after the kit. Passport and custom hooks also work without a session. */
  #checkFinishedRequest(host: unknown, initialSession: Session): void {
    const session = getSession(host)
    if (this.#lastLogin || !session) return
    // koa-session with a store gives an empty session until it has run. One late login may be a login callback.
    const isLate = initialSession === undefined && this.#loginKeys.length > 0
    if (isLate || (this.#findLoginKey(session) && ++this.#lateLoginCount > 1)) this.#warnOfMissingSession()
  }

  #findLoginKey(session: Session): string | undefined {
    return Object.keys(session ?? {}).find((key) =>
      key === 'passport'
        ? Object(session?.[key]).user
        : session?.[key] && (this.#loginKeys.includes(key) || LOGIN_KEY_PATTERN.test(key)),
    )
  }

  #warnOfMissingSession(): void {
    this.#site.warn(
      'no_session',
      "The request's session was not loaded when currentAccount ran, so the user appeared logged out. Mount your session middleware before the kit's middleware.",
    )
  }
}

function getSession(host: unknown): Session {
  return (host as { session?: Session }).session
}
