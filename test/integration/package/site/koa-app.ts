import type { RequestListener } from 'node:http'
import Koa from 'koa'
import type { Store } from 'poppy-kit'
import { createSite, discovery, requireScope, signIn, tokenEndpoint, verifier } from 'poppy-kit/koa'

export function createApp(origin: string, store: Store): RequestListener {
  const site = createSite({
    name: 'Rooms',
    origin,
    store,
    currentAccount: (ctx) => ctx.cookies.get('login'),
    actAs(ctx, account) {
      ctx.state.user = account
    },
  })
  const guard = requireScope(site, 'poppy:read')
  return new Koa()
    .use(discovery(site))
    .use(tokenEndpoint(site))
    .use(verifier(site))
    .use(signIn(site, { loginUrl: '/login' }))
    .use((ctx, next) => (ctx.path === '/bookings' ? guard(ctx, next) : next()))
    .use((ctx) => {
      ctx.body = ctx.path === '/bookings' ? { user: ctx.state.user } : { agent: ctx.state.poppy?.agent.name }
    })
    .callback()
}
