import { PRIORITY_CRITICAL, type SiteContext, type Table } from '@poppy-kit/core'
import { deriveId } from '@poppy-kit/protocol/node'

/** Records the agents that a user disconnected after mediated sign-in, because they may have kept the credentials. */
export class DisconnectedAgents {
  readonly #table: Table<true>

  constructor(site: SiteContext) {
    this.#table = site.storage.table('dismissed')
    // Without `clientId`, the disconnect accompanies a password reset, which invalidates any kept credentials.
    site.hooks.onDisconnect.push(async (account, clientId) => {
      const grants = clientId ? await site.grants.listByAccount(account) : []
      if (!grants.some((grant) => grant.clientId === clientId && grant.method === 'mediated')) return
      const ttlMs = site.limits.accountTokenSeconds * 1000
      await this.#table.put(deriveId(account, clientId ?? ''), true, ttlMs, PRIORITY_CRITICAL)
    })
  }

  async has(account: string, clientId: string): Promise<boolean> {
    return (await this.#table.get(deriveId(account, clientId))) !== undefined
  }

  /** Call after the user has authorized the agent again, on the consent page or with a one-time code. */
  remove(account: string, clientId: string): Promise<void> {
    return this.#table.delete(deriveId(account, clientId))
  }
}
