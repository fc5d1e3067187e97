import express from 'express'
import { listen, openDatabase, Rentals, SessionStore } from 'rooms-shared'
import type { Example, StartOptions } from 'rooms-shared/agents'
import { mountAgentAccess } from './poppy.ts'
import { mountRoutes, mountSessionAndParsers } from './site.ts'

export async function startSite({ port, store, databasePath }: StartOptions = {}): Promise<Example> {
  const database = openDatabase(databasePath ?? './data/rooms-express.sqlite')
  const rentals = new Rentals(database)
  const { server, url, stop } = await listen(port)
  const app = express()

  mountSessionAndParsers(app, new SessionStore(database))
  // Without the kit, this line is app.use(checkCsrf).
  const site = mountAgentAccess(app, rentals, { origin: url, store })
  mountRoutes(app, rentals)

  server.on('request', app)
  await site.ready()
  return {
    url,
    site,
    async close() {
      stop()
      await site.close()
      if (database.isOpen) database.close()
    },
  }
}
