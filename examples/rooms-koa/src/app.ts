import Koa from 'koa'
import { listen, Rentals } from 'rooms-shared'
import type { Example, StartOptions } from 'rooms-shared/agents'
import { mountAgentAccess } from './poppy.ts'
import { routes, useBasics } from './site.ts'

export async function start({ port, ...options }: StartOptions = {}): Promise<Example> {
  const { server, url, stop } = await listen(port)
  const rentals = new Rentals()
  const app = new Koa()

  useBasics(app)
  const site = mountAgentAccess(app, rentals, { origin: url, ...options }) // Without the kit, this line is app.use(checkCsrf).
  app.use(routes(rentals).routes())

  server.on('request', app.callback())
  await site.ready()
  return {
    url,
    site,
    close() {
      stop()
      return site.close()
    },
  }
}
