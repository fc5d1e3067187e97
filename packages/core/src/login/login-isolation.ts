import { ConfigError } from '@poppy-kit/protocol'
import { randomId } from '@poppy-kit/protocol/node'
import type { RequestContext } from '../http/request-context.ts'
import { filterSetCookie } from '../http/response-hooks.ts'
import { filterAccountCookie } from './cookie-filter.ts'
import { DetachedSession } from './detached-session.ts'

const ISOLATION = Symbol('poppy-kit login isolation')

type IsolationHolder = { [ISOLATION]?: LoginIsolation }

// Not configurable: session middleware mounted after the kit must not restore the real session.
const sessionProperty: PropertyDescriptor & ThisType<IsolationHolder> = {
  enumerable: true,
  configurable: false,
  get() {
    return this[ISOLATION]?.session?.contents
  },
  set(contents: object | null) {
    this[ISOLATION]?.session?.replace(contents)
  },
}

/**
 * Keeps one agent request apart from the site's login: it replaces the session, calls `actAs` and filters `Set-Cookie`.
 * The request has one session and one response, so all the sites that handle it share one instance.
 */
export class LoginIsolation {
  /** Whether the site called `signOutBrowser` for this request. */
  isSignOutCalled = false
  #session: DetachedSession | undefined
  #assumedAccount: string | undefined
  #filtersCookies = false

  static getOrCreate({ frameworkRequest }: RequestContext): LoginIsolation {
    const holder = frameworkRequest as IsolationHolder
    holder[ISOLATION] ??= new LoginIsolation()
    return holder[ISOLATION]
  }

  get session(): DetachedSession | undefined {
    return this.#session
  }

  /** The account that `actAs` last accepted. */
  get assumedAccount(): string | undefined {
    return this.#assumedAccount
  }

  /** Makes the next {@link actAs} call the hook again, for a long-lived request whose account may have been banned. */
  invalidateAccount(): void {
    this.#assumedAccount = undefined
  }

  /** Replaces the site's session with a stub, so that nothing that the request writes there becomes a login. */
  detachSession(ctx: RequestContext, sessionId?: string): DetachedSession {
    const session = this.tryDetachSession(ctx, sessionId)
    if (session) return session
    throw new ConfigError(
      'session_not_detachable',
      'The session library defines `session` as a non-configurable property, so an agent could receive a login cookie. ' +
        'Give the library another property name, or use express-session, cookie-session or koa-session.',
    )
  }

  /** For a request that assumes no account, and is therefore safe if the session cannot be replaced. */
  tryDetachSession(
    { adapter, frameworkRequest, request }: RequestContext,
    sessionId: string = randomId(),
  ): DetachedSession | undefined {
    const hasId = adapter.disableSessionSave(frameworkRequest, sessionId)
    const cookie = hasId ? (frameworkRequest as { session?: { cookie?: unknown } }).session?.cookie : undefined
    if (!this.#session && !Reflect.defineProperty(frameworkRequest as object, 'session', sessionProperty))
      return undefined
    // cookie-session also defines `sessionOptions`, but on Node's request.
    const koaOptions =
      frameworkRequest === request ? undefined : Reflect.get(frameworkRequest as object, 'sessionOptions')
    this.#session = new DetachedSession(hasId ? sessionId : undefined, cookie, koaOptions)
    return this.#session
  }

  /** Calls the site's `actAs` hook so that no effect outlasts the request. Returns whether the hook accepts `account`. */
  async actAs(ctx: RequestContext, account: string | undefined): Promise<boolean> {
    if (account !== undefined && this.#assumedAccount === account) return true
    if (account !== undefined) this.#withholdCookies(ctx)
    const { response, site } = ctx
    if (!site.login.actAs) {
      this.#assumedAccount = account
      return true
    }
    const cookies = response.getHeader('set-cookie')
    const cookiesBefore = Array.isArray(cookies) ? [...cookies] : cookies
    const session = this.#session ?? this.detachSession(ctx)
    const { loginKeys } = site.login
    // Without `loginKeys`, a key that a logout removed may hold the login, so it is not restored.
    const carryOver = account !== undefined || loginKeys ? { except: loginKeys ?? [] } : undefined
    // A browser's session is persisted, also after a dispatched request, which has no cookie.
    const markLoginKeys = ctx.auth?.caller.channel === 'web' ? session.watchLogin(carryOver) : undefined
    this.#assumedAccount = undefined
    try {
      const isAccepted = (await site.login.actAs(ctx.frameworkRequest, account)) !== false
      if (isAccepted) this.#assumedAccount = account
      return isAccepted
    } finally {
      markLoginKeys?.()
      // A hook that reuses the site's login code may set the login cookie, which must never reach an agent.
      if (cookiesBefore !== undefined) response.setHeader('Set-Cookie', cookiesBefore)
      else if (response.hasHeader('set-cookie')) response.removeHeader('set-cookie')
    }
  }

  #withholdCookies(ctx: RequestContext): void {
    if (this.#filtersCookies) return
    this.#filtersCookies = true
    filterSetCookie(ctx.response, (cookie) => filterAccountCookie(ctx, cookie))
  }
}
