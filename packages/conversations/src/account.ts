import {
  type AuthContext,
  type AuthSnapshot,
  assumeAccount,
  PRIORITY_HIGH,
  type RequestContext,
  type SiteContext,
  withTimeout,
} from '@poppy-kit/core'
import { getCurrentSnapshot, toSignedOut } from './auth-snapshot.ts'
import type { ConversationRepository } from './storage/repository.ts'

/**
 * `actAs` needs a request, so turns and staff use its last result. The TTL exceeds the default stream duration, so a
 * listening agent renews it.
 */
const ACCEPTED_TTL_MS = 7 * 60_000
const REFRESH_INTERVAL_MS = 60_000
const ACCOUNT_CHECK_TIMEOUT_MS = 5000

/** Calls `actAs`, even if it already accepted this request. If it rejects the account, revokes the grant and throws. */
export async function confirmAccount(
  { acceptedGrants }: ConversationRepository,
  ctx: RequestContext,
  auth: AuthContext,
): Promise<void> {
  if (!auth.grantId) return
  ctx.isolation.invalidateAccount()
  await assumeAccount(ctx, auth)
  if (Date.now() - ((await acceptedGrants.get(auth.grantId)) ?? 0) < REFRESH_INTERVAL_MS) return
  await acceptedGrants.put(auth.grantId, Date.now(), ACCEPTED_TTL_MS, PRIORITY_HIGH)
}

/**
 * Returns `current`, without its account unless `actAs` accepted the grant of `original` or `current` within
 * `ACCEPTED_TTL_MS` and `isAccountActive` does not reject it now.
 */
export async function dropStaleAccount(
  { acceptedGrants, site }: ConversationRepository,
  original: AuthSnapshot,
  current: AuthSnapshot,
): Promise<AuthSnapshot> {
  if (!original.grantId || !current.grantId) return current
  const isAccepted = (await acceptedGrants.getMany([original.grantId, current.grantId])).some(Boolean)
  return isAccepted && (await checkAccount(site, current.account)) ? current : toSignedOut(current)
}

/** A hook that throws or times out denies this use. Nothing is revoked here: `actAs` decides that at the next request. */
async function checkAccount({ login }: SiteContext, account: string | undefined): Promise<boolean> {
  if (!login.isAccountActive || account === undefined) return true
  const result = Promise.try(login.isAccountActive, account).catch(() => false)
  return (await withTimeout(result, ACCOUNT_CHECK_TIMEOUT_MS, () => false)) !== false
}

/** Returns the authorization that `snapshot` currently provides outside a request. */
export async function getUsableSnapshot(
  repository: ConversationRepository,
  snapshot: AuthSnapshot,
): Promise<AuthSnapshot> {
  return dropStaleAccount(repository, snapshot, await getCurrentSnapshot(repository.site, snapshot))
}
