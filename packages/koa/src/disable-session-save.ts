import type { Context } from 'koa'

/**
 * koa-session commits the real session after the middleware chain returns, and sets its cookie if it is rolling or if
 * earlier middleware changed it. The committing object is stored under a private symbol, so it is identified by its
 * options.
 */
export function disableSessionSave(ctx: Context): boolean {
  const options: unknown = ctx.sessionOptions
  if (!options) return false
  for (const symbol of Object.getOwnPropertySymbols(ctx)) {
    const sessionManager = Reflect.get(ctx, symbol)
    if (sessionManager?.opts === options) sessionManager.commit = skipCommit
  }
  return false
}

async function skipCommit(): Promise<void> {}
