import type { Cluster, Redis } from 'ioredis'
import { type Driver, getReconnectDelayMs } from './driver.ts'

const STATUSES: Record<string, ReturnType<Driver['getStatus']>> = { wait: 'idle', ready: 'ready', end: 'closed' }

export function createIoredisDriver(client: Redis | Cluster): Driver {
  const [redis, cluster] = [client as Redis, client as Cluster]
  return {
    client,
    isCluster: client.isCluster,
    keyPrefix: client.options.keyPrefix ?? '',
    database: redis.options.db ?? 0,
    getStatus: () => STATUSES[client.status] ?? 'connecting',
    connect: () => client.connect(),
    // ioredis flattens a list, and spreading a large write would overflow the stack.
    evaluate: (command, script, keys, args) => client[command](script, keys.length, keys.concat(args) as never),
    async sendToOwner(key, [name = '', ...args]) {
      // A Cluster sends a pipeline to the node of its keys.
      const [error, reply] = (await client.pipeline().get(key).call(name, args).exec())?.[1] ?? []
      if (error) throw error
      return reply
    },
    sendToPrimaries: ([name = '', ...args]) =>
      (client.isCluster ? cluster.nodes('master') : [redis]).map((server) => server.call(name, args)),
    duplicate(onMessage) {
      const options = { enableOfflineQueue: true, autoResubscribe: true, maxRetriesPerRequest: 1 }
      const copy = client.isCluster
        ? cluster.duplicate([], { enableOfflineQueue: true, clusterRetryStrategy: getReconnectDelayMs })
        : redis.duplicate({ ...options, retryStrategy: getReconnectDelayMs })
      if (onMessage) copy.on('message', onMessage)
      return createIoredisDriver(copy)
    },
    subscribe: (channel) => client.subscribe(channel),
    unsubscribe: (channel) => client.unsubscribe(channel),
    destroy: () => client.disconnect(),
  }
}
