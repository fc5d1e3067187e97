import { once } from 'node:events'
import { createServer, type Server } from 'node:http'
import type { AddressInfo } from 'node:net'

export interface Listener {
  server: Server
  url: string
  stop(): void
}

/** Listens on the loopback interface. If `port` is in use, it listens on a free port. */
export async function listen(port = 0): Promise<Listener> {
  const server = createServer().listen(port, 'localhost')
  await once(server, 'listening').catch((error) => {
    if (error.code !== 'EADDRINUSE') throw error
    return once(server.listen(0, 'localhost'), 'listening')
  })
  const url = `http://localhost:${(server.address() as AddressInfo).port}`
  return { server, url, stop: () => server.close().closeAllConnections() }
}
