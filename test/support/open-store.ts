/**
 * Opens the store that a test's child process is given: a server's `address`, a `directory`, or else memory. `end`
 * closes the client. Each driver is imported only when it is used, which shortens the child's start.
 */
export async function openStore({ address, directory, maxBytes, deadlineMs }) {
  if (address?.kind === 'postgres') {
    const pool = (await import('./postgres.ts')).connectPostgres(address)
    return { store: (await import('poppy-kit/postgres')).postgresStore(pool, { maxBytes }), end: () => pool.end() }
  }
  if (address) {
    const client = (await import('./redis.ts')).connectRedis(address)
    return { store: (await import('poppy-kit/redis')).redisStore(client, { deadlineMs }), end: () => client.quit() }
  }
  if (directory) return { store: (await import('poppy-kit/file-store')).fileStore(directory, { maxBytes }) }
  return { store: (await import('poppy-kit')).memoryStore() }
}
