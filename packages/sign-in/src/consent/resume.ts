import { type Awaitable, type Reply, type RequestContext, redirectReply, withTimeout } from '@poppy-kit/core'
import { sha256 } from '@poppy-kit/protocol/node'
import { authenticateRequest } from '@poppy-kit/verifier'
import type { SignInContext } from '../context.ts'
import { getPagePath, RESUMABLE_PAGES } from '../locations.ts'
import { isPending } from '../request-repository.ts'

const ACCOUNT_TIMEOUT_MS = 1000

/** Many login flows drop the return path. Redirects the user's next logged-in navigation to it, once. */
export function resumeAfterLogin(signIn: SignInContext, ctx: RequestContext): Awaitable<Reply | undefined> {
  const returnTo = signIn.resumeCookie.read(ctx)
  if (returnTo === undefined || !isTopLevelNavigation(ctx)) return undefined
  const path = returnTo.replace(/\?\w+=[\w-]+$/, '')
  return RESUMABLE_PAGES.some((name) => getPagePath(signIn.site, name) === path)
    ? redirectIfLoggedIn(signIn, ctx, returnTo)
    : undefined
}

async function redirectIfLoggedIn(
  signIn: SignInContext,
  ctx: RequestContext,
  returnTo: string,
): Promise<Reply | undefined> {
  if ((await authenticateRequest(ctx)) || !(await isLoggedIn(signIn, ctx))) return undefined
  signIn.resumeCookie.clear(ctx)
  if (!(await isResumable(signIn, returnTo))) return undefined
  // Browsers also apply this header to redirects, and the sign-in may be in a popup.
  return redirectReply(returnTo, { 'Cross-Origin-Opener-Policy': 'unsafe-none' })
}

/** A request that has expired or was decided elsewhere must not replace the page that the user asked for. */
async function isResumable({ requests }: SignInContext, returnTo: string): Promise<boolean> {
  const query = new URLSearchParams(returnTo.split('?')[1])
  const userCode = query.get('user_code')
  try {
    const id = userCode ? await requests.userCodes.get(sha256(userCode)) : query.get('request')
    // An unknown user code is resumed like a pending one, so that this uncounted lookup does not distinguish them.
    if (!id) return true
    const request = await requests.table.get(id)
    return request !== undefined && isPending(request)
  } catch {
    // The site's own page must be served even if the store fails.
    return false
  }
}

/** The request is for one of the site's own pages, which must be served even if the login hook fails. */
async function isLoggedIn({ site, login, resumeCookie }: SignInContext, ctx: RequestContext): Promise<boolean> {
  try {
    const account = Promise.try(() => login.account(ctx))
    // Without the cookie, the user's later pages are not delayed.
    return (await withTimeout(account, ACCOUNT_TIMEOUT_MS, () => void resumeCookie.clear(ctx))) !== undefined
  } catch (error) {
    site.warn(
      'current_account_failed',
      `currentAccount threw ${error instanceof Error ? error.name : typeof error} for GET ${ctx.path}, so the user was not returned to the sign-in. Make it return undefined when no user is logged in.`,
    )
    return false
  }
}

/** Excludes images, frames, fetch calls and prefetches, which would consume the single redirect invisibly. */
function isTopLevelNavigation(ctx: RequestContext): boolean {
  if (ctx.method !== 'GET' || ctx.getHeader('sec-purpose') !== undefined) return false
  const destination = ctx.getHeader('sec-fetch-dest')
  return destination ? destination === 'document' : Boolean(ctx.headers.accept?.includes('text/html'))
}
