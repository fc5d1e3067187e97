import { type JsonObject, VERSION_PROFILES, type Version } from '@poppy-kit/protocol'
import { randomId, sha256 } from '@poppy-kit/protocol/node'
import { parseCookie, stringifySetCookie } from 'cookie'
import type { AgentStatus } from '../agents/agent-status.ts'
import { toConsumer } from '../capacity/shares.ts'
import { RequestContext } from '../http/request-context.ts'
import type { SiteContext } from '../site/site-context.ts'
import type { Priority } from '../store/store.ts'
import { PRIORITY_CRITICAL } from '../store/store.ts'
import type { Table } from '../store/table.ts'
import { getIdleTimeoutMs } from './sessions.ts'

export const SESSION_COOKIE = '__Host-poppy_session'

/** An agent's browser that has joined a Session. It is stored under the hash of its cookie. */
export interface BrowserSession {
  /** The protocol version in which it joined. */
  version: Version
  /** The agent's `client_id`. */
  clientId: string
  /** The agent's self-asserted name. */
  agentName: string
  /** The derived id of the agent's user. */
  userId: string
  /** The Session that it joined. */
  sessionId: string
  /**
   * In 1.0, the grant that it joined with. In 0.1 the Session's grant is authoritative, and this is the last value
   * read.
   */
  grantId?: string
  /** In 1.0, the scopes of the token that it joined with. */
  scopes?: string[]
  /** In 1.0, the Session's id as the agent chose it. */
  sid?: string
  /** In 1.0, the Agent ID that it joined with. */
  subagentId?: string
  /** In 1.0, the extensions that the join declared. */
  extensions?: [string, string][]
  /** Whether the Session overrides any login that the browser has. */
  overridesLogin: boolean
  /** The policy revision at which it joined. */
  revision: number
  /** The time of last use. The property name is part of stored format 1. */
  seenAt: number
}

/** What the site's handlers put in a joined browser's session, such as a cart or a CSRF secret. */
export interface BrowserState {
  /** The account that it was saved under. It is dropped when that account signs out. */
  account?: string
  /** The session's properties, without the login keys. */
  contents: JsonObject
}

// Strict would be dropped on the redirect that ends 0.1's cross-site POST (0.1 §5).
const COOKIE_ATTRIBUTES = { path: '/', secure: true, httpOnly: true, sameSite: 'lax' } as const

export class BrowserSessionRepository {
  readonly table: Table<BrowserSession>
  /** By Session id. */
  readonly states: Table<BrowserState>
  readonly #site: SiteContext

  constructor(site: SiteContext) {
    this.#site = site
    this.table = site.storage.table('browser')
    this.states = site.storage.table('browser-state')
  }

  /** Returns the id of the record that the request's Session cookie identifies. */
  getId({ headers }: RequestContext): string | undefined {
    const cookie = parseCookie(headers.cookie ?? '')[SESSION_COOKIE]
    return cookie === undefined ? undefined : sha256(cookie)
  }

  /** Sets a new Session cookie, and deletes the record of the previous one. */
  async join(ctx: RequestContext, browser: Omit<BrowserSession, 'seenAt'>, agentStatus: AgentStatus): Promise<void> {
    const cookie = randomId(32)
    const previousId = this.getId(ctx)
    // The record has no account, so a signed-in browser is limited by its grant.
    const consumer = toConsumer(agentStatus, { account: browser.grantId, userId: browser.userId })
    const change = this.table.change(sha256(cookie), { ...browser, seenAt: Date.now() }, this.getTtlMs(browser))
    await this.#site.storeUsage.writeRecord(consumer, change, { agentId: browser.clientId })
    if (previousId) await this.table.delete(previousId)
    ctx.response.appendHeader(
      'Set-Cookie',
      stringifySetCookie({ name: SESSION_COOKIE, value: cookie, ...COOKIE_ATTRIBUTES }),
    )
  }

  clearCookie({ response }: RequestContext): void {
    response.appendHeader(
      'Set-Cookie',
      stringifySetCookie({ name: SESSION_COOKIE, value: '', ...COOKIE_ATTRIBUTES, maxAge: 0 }),
    )
  }

  /** A browser of a stored Session gets the signed-in timeout, because the Session can sign in later. */
  getTtlMs({ version, grantId }: Pick<BrowserSession, 'version' | 'grantId'>): number {
    return getIdleTimeoutMs(this.#site, VERSION_PROFILES[version].storesSessions || grantId !== undefined)
  }

  /** Extends the record's TTL and sets `nextGrantId`, unless a concurrent sign-out has changed `previousGrantId`. */
  touch(
    id: string,
    previousGrantId: string | undefined,
    nextGrantId: string | undefined,
    priority: Priority | undefined,
  ): Promise<void> {
    return this.#setGrant(id, ({ grantId }) => (grantId === previousGrantId ? nextGrantId : grantId), priority)
  }

  /** Signs out the browser that sent a request, if it is an agent's. The agent's tokens remain valid. */
  async signOut(frameworkRequest: object): Promise<void> {
    const auth = RequestContext.find(frameworkRequest, this.#site)?.auth
    if (!auth?.browserId || auth.caller.account === undefined) return
    if (VERSION_PROFILES[auth.caller.version].storesSessions) await this.#site.sessions.signOut(auth.caller.sessionId)
    else await this.#setGrant(auth.browserId, () => undefined, PRIORITY_CRITICAL)
  }

  async #setGrant(
    id: string,
    selectGrantId: (current: BrowserSession) => string | undefined,
    priority: Priority | undefined,
  ): Promise<void> {
    await this.table.update(
      id,
      (current) => {
        const value = current && { ...current, grantId: selectGrantId(current), seenAt: Date.now() }
        return value && { value, ttlMs: this.getTtlMs(value) }
      },
      priority,
    )
  }
}
