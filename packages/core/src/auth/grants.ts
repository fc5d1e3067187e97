import { hasCapability, invalidGrant, type Version } from '@poppy-kit/protocol'
import { deriveId, randomId } from '@poppy-kit/protocol/node'
import type { Agent } from '../agents/agent-fetcher.ts'
import { type AgentStatus, isRevoked } from '../agents/agent-status.ts'
import type { SiteContext } from '../site/site-context.ts'
import type { IndexChange, Priority } from '../store/store.ts'
import { PRIORITY_CRITICAL } from '../store/store.ts'
import type { Table, Update } from '../store/table.ts'
import { isLastUseStale } from './sessions.ts'

/** How a user signed in. */
export type SignInMethod = 'direct' | 'device' | 'mediated'

/** Why a grant was revoked. */
export type RevocationReason = 'sign_out' | 'disconnect' | 'account_refused' | 'reuse'

/**
 * One user's authorization of one agent on one account. Codes, tokens, cookies and approvals depend on a grant, and
 * deleting it revokes them.
 */
export interface Grant {
  /** The account's store group, a dot and a random id. */
  id: string
  /** It is `pending` from the user's approval until the agent redeems it for tokens. */
  state: 'pending' | 'active'
  /** How the user signed in. */
  method: SignInMethod
  /** The authorized agent. */
  clientId: string
  /** The agent's self-asserted name at approval. */
  agentName: string
  /** The site's account id. */
  account: string
  /** The granted scopes, by declared name. */
  scopes: string[]
  /** The scope aliases that the agent requested. The property name is part of stored format 1. */
  spellings: string[]
  /**
   * While it is pending, the versions in which it can be redeemed. Afterwards, the version in which it was redeemed.
   */
  versions: Version[]
  /** The user whose Session redeemed it, in 0.1. */
  userId?: string
  /** For events: the Session that it last signed in, in 0.1, or a public client's derived Session id. */
  sessionId?: string
  /** The DPoP key that it is bound to: its code while it is pending, and then, in 1.0, its refresh token. */
  jkt?: string
  /** Whether the agent was a public client at approval. The property name is part of stored format 1. */
  keyless: boolean
  /** Whether the authorization request named only MCP servers, so that a confidential MCP client may redeem it. */
  targetsMcp?: boolean
  /** Whether a confidential MCP client redeemed it. It then yields tokens for MCP servers only. */
  mcpOnly?: boolean
  /**
   * A public client's refresh token rotation: the count, the time of the last rotation, and earlier times, latest
   * first.
   */
  rotation?: { generation: number; at: number; earlier?: number[] }
  /** Identifies the token request that last redeemed it, so that only that request can revert the redemption. */
  redemptionId?: string
  /** The policy revision at approval. */
  revision: number
  /** The time of approval, in epoch milliseconds. */
  createdAt: number
  /** The time of last use, in epoch milliseconds. */
  usedAt: number
  /** The expiry time, in epoch milliseconds. */
  expiresAt: number
}

/** What a user has approved. */
export interface Approval {
  /** How the user signed in. */
  method: SignInMethod
  /** The agent that the user approved. */
  agent: Pick<Agent, 'id' | 'name' | 'keyless'>
  /** Its status under the current policy. */
  agentStatus: AgentStatus
  /** The site's account id. */
  account: string
  /** Maps each declared scope name to the alias that the agent requested. */
  scopes: ReadonlyMap<string, string>
  /** The versions in which the grant can be redeemed. */
  versions: readonly Version[]
  /** The thumbprint of the DPoP key that must redeem it, if any. */
  jkt?: string
  /** Whether the authorization request named only MCP servers. */
  targetsMcp?: boolean
  /** How long the agent has to redeem it. */
  ttlMs: number
}

const PAGE_SIZE = 500
const MAX_LISTED = 2 ** 31 - 1

export class GrantRepository {
  readonly table: Table<Grant>
  readonly #site: SiteContext
  /** Maps the id of a grant that its agent revoked in favour of a newer one to the id of that successor. */
  readonly #successors: Table<string>

  constructor(site: SiteContext) {
    this.#site = site
    this.table = site.storage.table('grant')
    this.#successors = site.storage.table('successor')
  }

  get(id: string): Promise<Grant | undefined> {
    return this.table.get(id)
  }

  /** Stores an approval as a pending grant, so that disconnecting the account revokes it. */
  async approve({
    method,
    agent,
    agentStatus,
    account,
    scopes,
    versions,
    jkt,
    targetsMcp,
    ttlMs,
  }: Approval): Promise<Grant> {
    const now = Date.now()
    const grant: Grant = {
      id: `${deriveAccountKey(account)}.${randomId()}`,
      state: 'pending',
      method,
      clientId: agent.id,
      agentName: agent.name,
      account,
      scopes: [...scopes.keys()],
      spellings: [...scopes.values()],
      versions: [...versions],
      jkt,
      keyless: agent.keyless,
      targetsMcp,
      revision: agentStatus.revision,
      createdAt: now,
      usedAt: now,
      expiresAt: now + ttlMs,
    }
    await this.#site.storage.write(
      [this.table.change(grant.id, grant, ttlMs), this.#createIndexChange(grant, ttlMs)],
      agentStatus.priority,
    )
    return grant
  }

  /** Activates a pending grant. Only one concurrent caller succeeds, which makes an authorization code single-use. */
  async redeem(
    id: string,
    fields: Pick<
      Grant,
      'versions' | 'scopes' | 'userId' | 'sessionId' | 'jkt' | 'rotation' | 'mcpOnly' | 'redemptionId'
    >,
    priority?: Priority,
  ): Promise<Grant> {
    const ttlMs = this.#site.limits.accountTokenSeconds * 1000
    const redeemed = await this.table.update(
      id,
      (grant) => {
        if (grant?.state !== 'pending') throw invalidGrant('This sign-in has expired or was already used.')
        const active: Grant = {
          ...grant,
          ...fields,
          state: 'active',
          usedAt: Date.now(),
          expiresAt: Date.now() + ttlMs,
        }
        return { value: active, ttlMs, also: [this.#createIndexChange(grant, ttlMs)] }
      },
      priority,
    )
    return redeemed as Grant
  }

  /** Makes a grant pending again, if the request `redemptionId` redeemed it. Its tokens must not have been sent. */
  async revertRedemption(pending: Grant, redemptionId: string): Promise<void> {
    const createUpdate = (grant: Grant | undefined): Update<Grant> | undefined => {
      // A pending grant is rewritten too, so that a redemption that is still in transit conflicts.
      if (grant?.state !== 'pending' && grant?.redemptionId !== redemptionId) return undefined
      const ttlMs = Math.max(1, pending.expiresAt - Date.now())
      return { value: { ...pending, redemptionId }, ttlMs, also: [this.#createIndexChange(pending, ttlMs)] }
    }
    await this.table.update(pending.id, createUpdate, PRIORITY_CRITICAL)
  }

  /** Updates a grant without extending its TTL. Returns `undefined` if it does not exist. */
  updateGrant(
    id: string,
    change: (grant: Grant) => Partial<Grant> | undefined,
    priority?: Priority,
    lastRead?: Grant,
  ): Promise<Grant | undefined> {
    const createUpdate = (grant: Grant | undefined): Update<Grant> | undefined => {
      const changed = grant && change(grant)
      return changed && { value: { ...grant, ...changed }, ttlMs: grant.expiresAt - Date.now() }
    }
    return this.table.update(id, createUpdate, priority, lastRead)
  }

  /** Records the last use, for the user's list of connected agents, and any Session that it has just signed in. */
  async touch(grant: Grant, priority: Priority | undefined, sessionId?: string): Promise<void> {
    const change = (current: Grant): Partial<Grant> | undefined => {
      // Any one of several concurrent refreshes may count as the last, so the others do not retry.
      const hasNewSession = sessionId && sessionId !== grant.sessionId && current.sessionId === grant.sessionId
      if (hasNewSession) return { usedAt: Date.now(), sessionId }
      return isLastUseStale(this.#site, current.usedAt) ? { usedAt: Date.now() } : undefined
    }
    if (change(grant)) await this.updateGrant(grant.id, change, priority, grant)
  }

  async revoke(grant: Grant, reason: RevocationReason, sessionId?: string): Promise<void> {
    const changes = [this.table.change(grant.id, undefined), this.#createIndexChange(grant, 0)]
    // Revoking a token in favour of a newer one is not a sign-out, so a joined browser stays signed in (1.0 §4.7).
    const successor =
      reason === 'sign_out' &&
      hasCapability(grant.versions, 'hasSuccessorGrants') &&
      (await this.#findNewestActive(grant))
    if (successor) changes.push(this.#successors.change(grant.id, successor.id, successor.expiresAt - Date.now()))
    await this.#site.storage.write(changes, PRIORITY_CRITICAL)
    this.#emitRevoked({ ...grant, sessionId: sessionId ?? grant.sessionId }, reason)
  }

  /** Follows the successor chain of the revoked grant `id` to the first grant that still exists. */
  async findSuccessor(id: string): Promise<Grant | undefined> {
    // Two grants that are revoked concurrently can be each other's successor.
    const visitedIds = new Set([id])
    for (
      let next = await this.#successors.get(id);
      next && !visitedIds.has(next);
      next = await this.#successors.get(next)
    ) {
      const grant = await this.get(next)
      if (grant) return grant
      visitedIds.add(next)
    }
    return undefined
  }

  /** Lists an account's grants, including pending ones. */
  async listByAccount(account: string, limit: number = MAX_LISTED): Promise<Grant[]> {
    const ids = await this.#site.storage.list(this.#getIndexKey(account), limit)
    const grants: (Grant | undefined)[] = []
    for (let start = 0; start < ids.length; start += PAGE_SIZE)
      grants.push(...(await this.table.getMany(ids.slice(start, start + PAGE_SIZE))))
    return grants.filter((grant) => grant !== undefined)
  }

  /** Whether the account with the key `accountKey` has a grant, including a pending one. */
  async hasGrants(accountKey: string): Promise<boolean> {
    return (await this.#site.storage.list(this.#site.storage.key('grants-of', accountKey), 1)).length > 0
  }

  async disconnect(account: string, clientId?: string): Promise<void> {
    for (const hook of this.#site.hooks.onDisconnect) await hook(account, clientId)
    const ids = await this.#site.storage.list(this.#getIndexKey(account), MAX_LISTED)
    let isConfirmed = false
    for (let start = 0; start < ids.length; start += PAGE_SIZE) {
      const page = await this.table.getMany(ids.slice(start, start + PAGE_SIZE))
      const grants = page.filter(
        (grant): grant is Grant => grant !== undefined && (clientId ?? grant.clientId) === grant.clientId,
      )
      const changes = grants.flatMap((grant) => [
        this.table.change(grant.id, undefined),
        this.#createIndexChange(grant, 0),
      ])
      if (changes.length > 0) isConfirmed = await this.#site.storage.write(changes, PRIORITY_CRITICAL)
      for (const grant of grants) this.#emitRevoked(grant, 'disconnect')
    }
    if (!isConfirmed) await this.#site.storage.confirmWrites(this.#getIndexKey(account))
  }

  async #findNewestActive({ id, account, clientId }: Grant): Promise<Grant | undefined> {
    const agentStatus = this.#site.policy.getStatus(clientId)
    const isActive = ({ state, revision }: Grant): boolean => state === 'active' && !isRevoked(agentStatus, revision)
    const isSuccessor = (other: Grant): boolean =>
      other.id !== id &&
      other.clientId === clientId &&
      isActive(other) &&
      hasCapability(other.versions, 'hasSuccessorGrants')
    const ids = await this.#site.storage.list(this.#getIndexKey(account), MAX_LISTED)
    // An account may have thousands of grants, and the successor is usually recent, so the search starts from the end.
    for (let end = ids.length; end > 0; end -= PAGE_SIZE) {
      const page = await this.table.getMany(ids.slice(Math.max(0, end - PAGE_SIZE), end))
      const successor = page.findLast((other) => other && isSuccessor(other))
      if (successor) return successor
    }
    return undefined
  }

  #emitRevoked({ state, clientId, userId, sessionId, account, versions }: Grant, reason: RevocationReason): void {
    if (state === 'pending') return
    this.#site.events.emit('grant.revoked', {
      agentId: clientId,
      userId,
      sessionId,
      account,
      version: versions[0],
      reason,
    })
  }

  #getIndexKey(account: string): string {
    return this.#site.storage.key('grants-of', deriveAccountKey(account))
  }

  #createIndexChange(grant: Grant, ttlMs: number): IndexChange {
    return { index: this.#getIndexKey(grant.account), member: grant.id, ttlMs }
  }
}

/** An account's grants share a store group, so that a grant and its index entry are written atomically. */
export function deriveAccountKey(account: string): string {
  return deriveId('account', account)
}
