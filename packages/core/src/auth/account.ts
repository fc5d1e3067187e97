import { ConfigError, invalidRequest } from '@poppy-kit/protocol'
import type { RequestContext } from '../http/request-context.ts'
import { type AuthContext, type Caller, toAnonymousCaller } from './auth-context.ts'
import { invalidToken } from './challenges.ts'

/**
 * Matches a doubled slash, or a percent-encoded letter, digit, `-` or `_` (RFC 3986 §2.3). Such a path does not match a
 * guard mounted on a path, but still matches a parameterized route or one in a nested Express 4 router.
 */
const AMBIGUOUS_PATH_PATTERN = /\/\/|%(2d|3\d|[46][1-9a-f]|[57][\da]|5f)/i

/** Returns the account of the site's own login, if any. */
export async function getCurrentAccount(ctx: RequestContext): Promise<string | undefined> {
  const { site } = ctx
  return toAccountId('currentAccount', await site.login.currentAccount?.(ctx.frameworkRequest))
}

/** Converts the return value of the hook `hookName` to an account id. */
export function toAccountId(hookName: string, account: unknown): string | undefined {
  const isId = typeof account === 'string' ? account !== '' : Number.isFinite(account)
  if (isId) return String(account)
  if (!account) return undefined
  // An object would be converted to "[object Object]", and all users would share that account.
  throw new ConfigError(
    'invalid_account',
    `${hookName} must return a string or a number, such as String(user.id); received ${typeof account}.`,
  )
}

/**
 * Calls `actAs` with the caller's account, or `undefined`. If the hook rejects the account, revokes the grant and
 * throws.
 */
export async function assumeAccount(ctx: RequestContext, auth: AuthContext): Promise<void> {
  const { site } = ctx
  if (AMBIGUOUS_PATH_PATTERN.test(ctx.path))
    throw invalidRequest('The path has a doubled slash or a percent-encoded unreserved character.')
  for (const check of site.routes.accountChecks) check(ctx)
  const { account, sessionId } = auth.caller
  ctx.setCaller(auth.caller)
  if ((await ctx.isolation.actAs(ctx, account)) || account === undefined) return
  const grant = auth.grantId && (await site.grants.get(auth.grantId))
  if (grant) await site.grants.revoke(grant, 'account_refused', sessionId)
  throw invalidToken(site, { version: auth.caller.version, route: auth.route }, 'The sign-in has been revoked.')
}

/** Continues the request without an account, both in the site's login and in the `Caller` that handlers read. */
export async function continueAnonymously(ctx: RequestContext, auth: AuthContext): Promise<Caller> {
  const caller = toAnonymousCaller(auth.caller)
  ctx.setCaller(caller)
  // An earlier guard may already have assumed the account.
  if (ctx.isolation.assumedAccount !== undefined) await ctx.isolation.actAs(ctx, undefined)
  return caller
}
