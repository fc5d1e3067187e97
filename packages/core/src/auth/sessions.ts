import { invalidSession, ProtocolError } from '@poppy-kit/protocol'
import { deriveId, randomId } from '@poppy-kit/protocol/node'
import { type AgentStatus, isRevoked } from '../agents/agent-status.ts'
import { consumeSessionQuota } from '../agents/quotas.ts'
import { toConsumer } from '../capacity/shares.ts'
import type { EventSubject } from '../site/events.ts'
import type { SiteContext } from '../site/site-context.ts'
import { PRIORITY_CRITICAL } from '../store/store.ts'
import type { Table, Update } from '../store/table.ts'
import type { Grant } from './grants.ts'

/** A Session of draft 0.1. In 1.0 a Session is its derived id, and nothing is stored. */
export interface Session {
  /** The `session_id`. */
  id: string
  /** The agent that started it. */
  clientId: string
  /** The derived id of the agent's user. */
  userId: string
  /** The only account that it can sign in to. It remains set after sign-out. */
  account?: string
  /** The Session is signed in for as long as this grant exists. */
  grantId?: string
  /** The policy revision at which it started. */
  revision: number
  /** The time of last use. The property name is part of stored format 1. */
  seenAt: number
}

/** The minimum interval between writes of `seenAt`. An idle Session can exceed its timeout by this much. */
const TOUCH_INTERVAL_MS = 60_000

export function getIdleTimeoutMs({ limits }: SiteContext, signedIn: boolean): number {
  const idleMs = (signedIn ? limits.signedInIdleSeconds : limits.signedOutIdleSeconds) * 1000
  return idleMs + Math.min(idleMs, TOUCH_INTERVAL_MS)
}

/** Whether a record last used at `seenAt` should be written again. */
export function isLastUseStale({ limits }: SiteContext, seenAt: number): boolean {
  return (
    Date.now() - seenAt >=
    Math.min(TOUCH_INTERVAL_MS, limits.signedOutIdleSeconds * 1000, limits.signedInIdleSeconds * 1000)
  )
}

export class SessionRepository {
  readonly table: Table<Session>
  readonly #site: SiteContext

  constructor(site: SiteContext) {
    this.#site = site
    this.table = site.storage.table('session')
  }

  /** Starts a Session: signed out, or signed in through `grant`. */
  async start(agentStatus: AgentStatus, userId: string, grant?: Grant): Promise<Session> {
    const { clientId, revision } = agentStatus
    await consumeSessionQuota(this.#site, agentStatus, grant?.account)
    const id = `ses_${randomId()}`
    const session = { id, clientId, userId, account: grant?.account, grantId: grant?.id, revision, seenAt: Date.now() }
    const change = this.table.change(id, session, getIdleTimeoutMs(this.#site, Boolean(grant)))
    await this.#site.storeUsage.writeRecord(toConsumer(agentStatus, session), change, { agentId: clientId, userId })
    this.#site.events.emit('session.started', { ...toSessionEventSubject(session), account: grant?.account })
    return session
  }

  /**
   * Returns the active Session of this agent and, if set, `userId`. Any other Session gets the same error as an expired
   * one.
   */
  async require(id: string, agentStatus: AgentStatus, userId?: string): Promise<Session> {
    const session = await this.table.get(id)
    const isOwned = session?.clientId === agentStatus.clientId && (userId === undefined || session.userId === userId)
    if (!isOwned || isRevoked(agentStatus, session.revision)) throw createSessionEndedError()
    return session
  }

  /**
   * Extends a Session's TTL. `activeGrant` is a grant that the caller has just read, which saves a read if it is the
   * Session's.
   */
  async touch(session: Session, agentStatus: AgentStatus, activeGrant?: Grant): Promise<void> {
    if (!isLastUseStale(this.#site, session.seenAt)) return
    const { id, grantId } = session
    const signedIn = grantId && (grantId === activeGrant?.id || (await this.#site.grants.get(grantId)))
    const dropRevokedGrant = (current: Session): Session =>
      !signedIn && current.grantId === grantId ? { ...current, grantId: undefined } : current
    await this.table.update(
      id,
      (current) => current && this.#createTouchUpdate(dropRevokedGrant(current)),
      agentStatus.priority,
      session,
    )
  }

  async signIn(session: Session, grant: Grant, agentStatus: AgentStatus): Promise<void> {
    if (session.grantId === grant.id) return this.touch(session, agentStatus, grant)
    await this.table.update(
      session.id,
      (current) => {
        if (!current) throw createSessionEndedError()
        checkAccount(current, grant.account)
        return this.#createTouchUpdate({ ...current, account: grant.account, grantId: grant.id })
      },
      agentStatus.priority,
    )
  }

  async signOut(id: string): Promise<void> {
    await this.table.update(
      id,
      (current) => current && this.#createTouchUpdate({ ...current, grantId: undefined }),
      PRIORITY_CRITICAL,
    )
  }

  #createTouchUpdate(session: Session): Update<Session> {
    return { value: { ...session, seenAt: Date.now() }, ttlMs: getIdleTimeoutMs(this.#site, Boolean(session.grantId)) }
  }
}

/** A public MCP client has no User ID, so its Session id is derived from its grant. */
export function deriveGrantSessionId(grantId: string): string {
  return `ses_${deriveId('sign-in', grantId)}`
}

export function toSessionEventSubject({ id, clientId, userId }: Session): EventSubject {
  return { agentId: clientId, userId, sessionId: id, version: '0.1' }
}

/** A Session never moves to a second account (0.1 §4.4). */
export function checkAccount(session: Session, account: string): void {
  if (session.account !== undefined && session.account !== account) {
    throw new ProtocolError(
      400,
      'account_mismatch',
      'The Session was signed in to another account, and cannot change accounts. Start a new Session.',
    )
  }
}

function createSessionEndedError(): ProtocolError {
  return invalidSession("The Session has ended, or is another agent's or user's. Start a new one.")
}
