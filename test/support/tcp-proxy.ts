import { once } from 'node:events'
import { connect, createServer } from 'node:net'
import { onTestFinished } from 'vitest'

/** A loopback TCP proxy that can drop replies from, or delay commands to, a Redis server that the test started. */
export async function startTcpProxy(serverPort: number) {
  const sockets = new Set()
  const proxy = {
    address: undefined,
    /** Closes the connection instead of forwarding the next script's reply. */
    dropNextReply: false,
    droppedCount: 0,
    /** While this is an array, commands are queued in it as functions that send them. */
    queuedCommands: undefined,
  }
  const server = createServer((client) => {
    const redis = connect(serverPort, '127.0.0.1')
    let isDropping = false
    for (const [socket, peer] of [
      [client, redis],
      [redis, client],
    ]) {
      sockets.add(socket)
      socket.on('error', () => {}).on('close', () => peer.destroy())
    }
    client.on('data', (data) => {
      if (proxy.dropNextReply && data.includes('evalsha')) [isDropping, proxy.dropNextReply] = [true, false]
      if (proxy.queuedCommands) proxy.queuedCommands.push(() => redis.write(data))
      else redis.write(data)
    })
    redis.on('data', (data) => {
      if (!isDropping) return client.write(data)
      proxy.droppedCount++
      client.destroy()
    })
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => {
    for (const socket of sockets) socket.destroy()
    server.close()
  })
  proxy.address = { kind: 'standalone', port: server.address().port }
  return proxy
}
