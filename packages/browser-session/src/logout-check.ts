import type { RequestContext } from '@poppy-kit/core'

const LOGOUT_PATH_PATTERN = /\/(log|sign)[-_]?(out|off)(\.\w+)?\/?$/i

/** Warns if the site logged out a signed-in agent's browser without `signOutBrowser`, which leaves it signed in. */
export function checkLogout(ctx: RequestContext): void {
  const { site, auth, response } = ctx
  if (!auth?.browserId || auth.caller.account === undefined || ctx.route || ctx.isolation.isSignOutCalled) return
  // A GET that responds with a page may only ask for confirmation.
  const isCompleted = response.statusCode < 400 && (ctx.method !== 'GET' || response.statusCode >= 300)
  if (!(isCompleted && LOGOUT_PATH_PATTERN.test(ctx.path))) return
  site.warn(
    'sign_out_missing',
    `${ctx.method} ${ctx.path} appears to be the logout route, but an agent's browser is still signed in after it. ` +
      'Add await site.signOutBrowser(req), or (ctx), to the route.',
  )
}
