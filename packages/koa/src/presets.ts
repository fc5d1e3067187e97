import { createSessionPreset, type LoginPreset, type SessionLoginOptions } from '@poppy-kit/core'
import type { Context } from 'koa'

/**
 * The hooks for a site that keeps its login in a property of `ctx.session`. It also sets and clears `ctx.state.user`.
 *
 * @example
 * createSite({ name, origin, ...sessionLogin({ idKey: 'userId', findUser: (id) => users.find(id) }) })
 */
export function sessionLogin<User>(options: SessionLoginOptions<Context, User>): LoginPreset<Context> {
  return createSessionPreset(options, exposeUser)
}

export function exposeUser(ctx: Context, user: unknown): void {
  ctx.state.user = user
}
