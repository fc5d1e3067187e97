import { unavailable } from '@poppy-kit/protocol'
import type { Awaitable } from '../http/handler.ts'
import type { SiteContext } from '../site/site-context.ts'
import type { LoginHooks } from '../site/site-options.ts'
import { withTimeout } from '../util/async.ts'
import { LoginDiagnostics } from './login-diagnostics.ts'

/** Returns the site's login hooks with a timeout and diagnostics. A synchronous hook stays synchronous. */
export function wrapLoginHooks(site: SiteContext, hooks: LoginHooks): LoginHooks {
  const { currentAccount, actAs, accountName, isAccountActive } = hooks
  const diagnostics = new LoginDiagnostics(site, hooks.loginKeys)

  function wrapHook<Args extends unknown[], Result>(
    hookName: string,
    hook: ((...args: Args) => Awaitable<Result>) | undefined,
    onResult?: (result: Result, ...args: Args) => void,
  ): typeof hook {
    if (!hook) return undefined
    function reportResult(result: Result, args: Args): Result {
      onResult?.(result, ...args)
      return result
    }
    return (...args) => {
      const result = applyHookTimeout(site, hookName, hook(...args))
      return result instanceof Promise ? result.then((value) => reportResult(value, args)) : reportResult(result, args)
    }
  }

  return {
    ...hooks,
    currentAccount: wrapHook('currentAccount', currentAccount, (account, host) =>
      diagnostics.recordCurrentAccount(host, account),
    ),
    actAs: wrapHook('actAs', actAs, (result, host, account) => diagnostics.recordActAs(host, account, result)),
    accountName: wrapHook('accountName', accountName),
    isAccountActive: wrapHook('isAccountActive', isAccountActive),
  }
}

/** Rejects with a 503 if the result of one of the site's hooks does not settle within `limits.hookTimeoutMs`. */
export function applyHookTimeout<T>(site: SiteContext, hookName: string, result: Awaitable<T>): Awaitable<T> {
  // Query builders return thenables that are not promises.
  if (typeof (result as Partial<Promise<T>> | undefined)?.then !== 'function') return result
  const { hookTimeoutMs } = site.limits
  return withTimeout(Promise.resolve(result), hookTimeoutMs, () => {
    site.warn(
      'hook_timeout',
      `${hookName} did not settle within limits.hookTimeoutMs (${hookTimeoutMs} ms). Resolve or reject its promise on every path, or raise the limit.`,
    )
    throw unavailable('The site did not respond in time. Retry after the delay in the Retry-After header.')
  })
}
