import { ConfigError } from '@poppy-kit/protocol'
import { deriveAccountKey } from '../auth/grants.ts'
import type { SiteContext } from '../site/site-context.ts'
import { type AccountExport, redactCredentials } from './account-export.ts'
import { ACTIVITY_LOG_KEY, AccountIndex } from './account-index.ts'

/** Creates the index, with the core's own tables registered. */
export function createAccountIndex(site: SiteContext): AccountIndex {
  const index = new AccountIndex(site)
  index.register(site.tokens.access, { getOwner: ({ grant }) => ({ account: grant?.account }) })
  index.register(site.browserSessions.table, { getOwner: ({ grantId }) => ({ grantId }) })
  index.register(site.browserSessions.states, {
    getOwner: ({ account }) => ({ account }),
    exportRecord: ({ contents }, result) => result.browserStates.push(contents),
  })
  index.register(site.sessions.table, {
    getOwner: ({ account }) => ({ account }),
    exportRecord: ({ id, clientId, userId, seenAt }, result) =>
      result.sessions.push({ id, agentId: clientId, userId, lastUsedAt: new Date(seenAt) }),
  })
  return index
}

export async function exportAccount(site: SiteContext, input: string | number): Promise<AccountExport> {
  const account = parseAccountId('exportAccount', input)
  const accountKey = deriveAccountKey(account)
  const grants = await site.grants.listByAccount(account)
  const result: AccountExport = {
    account,
    exportedAt: new Date().toISOString(),
    grants: grants.map(({ clientId, agentName, state, method, scopes, createdAt, usedAt }) => ({
      agent: { id: clientId, name: agentName },
      state,
      method,
      scopes,
      createdAt: new Date(createdAt),
      lastUsedAt: new Date(usedAt),
    })),
    sessions: [],
    logins: [],
    browserStates: [],
    conversations: [],
    operations: [],
    activity: (await site.hooks.activityLog?.exportAccount(account)) ?? [],
  }
  const keys = [...(await site.accountIndex.listKeys(accountKey)).keys()]
  await requireHandlers(site, 'exportAccount', keys)
  for (const key of keys) {
    const kind = site.accountIndex.findKind(key)
    const owned = kind?.exportRecord && kind.decode((await site.storage.get([key]))[0])
    if (owned?.accountKey === accountKey) await kind?.exportRecord?.(owned.record, result)
  }
  return redactCredentials(result)
}

/** Each member is removed after its record, so a call that fails can be repeated. */
export async function eraseAccount(site: SiteContext, input: string | number): Promise<void> {
  const account = parseAccountId('eraseAccount', input)
  const accountKey = deriveAccountKey(account)
  const { accountIndex, hooks } = site
  await site.disconnect(account)
  await accountIndex.markErased(accountKey)
  await hooks.activityLog?.eraseAccount(account)
  const membersByKey = await accountIndex.listKeys(accountKey)
  for (const [key, members] of membersByKey) {
    const kind = accountIndex.findKind(key)
    if (kind) await accountIndex.eraseRecord(accountKey, key, kind)
    if (hasHandler(site, key)) await accountIndex.removeMembers(accountKey, members)
  }
  await requireHandlers(site, 'eraseAccount', [...membersByKey.keys()])
}

/** An invalid id would match no record, so the call would succeed and do nothing. */
export function parseAccountId(method: string, account: string | number): string {
  if (/^$|^\[object /.test(String(account ?? '')))
    throw new ConfigError('invalid_account', `${method}() takes the account's id, such as String(user.id).`)
  return String(account)
}

function hasHandler({ accountIndex, hooks }: SiteContext, key: string): boolean {
  return Boolean(key === ACTIVITY_LOG_KEY ? hooks.activityLog : accountIndex.findKind(key))
}

/** A script that shares the store but lacks a middleware must not report a partial result as complete. */
async function requireHandlers(site: SiteContext, method: string, keys: string[]): Promise<void> {
  for (const key of keys.filter((listedKey) => !hasHandler(site, listedKey))) {
    if (key !== ACTIVITY_LOG_KEY && (await site.storage.get([key]))[0] === undefined) continue
    throw new ConfigError(
      'missing_step',
      `${method}() is incomplete: the account has ${key.replace(/^.*:|\{.*/g, '')} records, but this site lacks the middleware that wrote them. Call it on a site with the server's signIn, operations, conversations and createActivityLog.`,
    )
  }
}
