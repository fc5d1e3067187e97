import { PRIORITY_CRITICAL, type RequestContext, type SiteContext, type Table } from '@poppy-kit/core'
import { deriveId, randomId, sha256 } from '@poppy-kit/protocol/node'
import { HostCookie } from './cookies.ts'

/** A login that is valid for the sign-in pages only. It is keyed by the hash of the login cookie. */
export interface PageLogin {
  account: string
  name?: string
  /** The time of the login, in milliseconds since the epoch (stored name). */
  at: number
  /** For a login from a single-page app, the CSRF purposes of the only forms that it may see and submit. */
  purposes?: string[]
  /** The user code that the single-page app received, in Device sign-in. */
  userCode?: string
}

/** Short-lived logins for a site whose own login the sign-in pages cannot read. */
export class PageLoginRepository {
  readonly #ttlSeconds: number
  readonly #logins: Table<PageLogin>
  /** The time at which all agents of each account were last disconnected. */
  readonly #resetTimes: Table<number>
  readonly #cookie: HostCookie

  constructor(site: SiteContext, ttlSeconds: number) {
    this.#ttlSeconds = ttlSeconds
    this.#logins = site.storage.table('login')
    site.accountIndex.register(this.#logins, {
      getOwner: ({ account }) => ({ account }),
      precedesGrant: true,
      exportRecord: ({ name, at }, result) => result.logins.push({ name, at: new Date(at) }),
    })
    this.#resetTimes = site.storage.table('login-reset')
    this.#cookie = new HostCookie(site, 'poppy_login')
    // Invalidate existing logins, or someone who logged in before a password reset could connect an agent again.
    site.hooks.onDisconnect.push(async (account, clientId) => {
      if (!clientId) await this.#resetTimes.put(deriveId(account), Date.now(), ttlSeconds * 1000, PRIORITY_CRITICAL)
    })
  }

  /** Stores `login` and sets its cookie. */
  async create(ctx: RequestContext, login: Omit<PageLogin, 'at'>): Promise<void> {
    const cookie = randomId(32)
    await this.#logins.put(sha256(cookie), { ...login, at: Date.now() }, this.#ttlSeconds * 1000)
    this.#cookie.set(ctx, cookie, this.#ttlSeconds)
  }

  async find(ctx: RequestContext): Promise<PageLogin | undefined> {
    const cookie = this.#cookie.read(ctx)
    const login = cookie === undefined ? undefined : await this.#logins.get(sha256(cookie))
    return login && login.at > ((await this.#resetTimes.get(deriveId(login.account))) ?? 0) ? login : undefined
  }
}
