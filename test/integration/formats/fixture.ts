import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { gunzipSync } from 'node:zlib'

export const FIXTURE = fileURLToPath(new URL('v1', import.meta.url))
export const LMDB_FILES = ['records.mdb', 'replay.mdb']

/** When it was made, what agents and people `held` then, and the store's `entries`. */
export function readFixture() {
  return { ...JSON.parse(readFileSync(join(FIXTURE, 'held.json'), 'utf8')), entries: readEntries('v1') }
}

/** Reads the entries of the fixture in `directory`. */
export function readEntries(directory) {
  const lines = readFileSync(new URL(`${directory}/entries.jsonl`, import.meta.url), 'utf8')
    .trim()
    .split('\n')
  return lines.map((line) => JSON.parse(line))
}

/** Through the `Store` interface, as any store would have been given them. */
export async function loadEntries(store, entries) {
  for (const { type, key, value, member, count, expiresAt } of entries) {
    const ttlMs = expiresAt && expiresAt - Date.now()
    if (type === 'record') await store.write([{ key, value, ttlMs }])
    else if (type === 'member') await store.write([{ index: key, member, ttlMs }])
    else if (type === 'claim') await store.admit({ read: [], claims: [{ key, ttlMs }], counts: [] })
    else await store.admit({ read: [], claims: [], counts: [{ key, windowMs: ttlMs, amount: count }] })
  }
}

/** As the Redis store lays them out. Redis has its own clock, so each is given an hour more. */
export async function loadRedis(client, entries) {
  const [seconds] = await client.time()
  const commands = entries.map(({ type, key, value, member, count, expiresAt }) => {
    const until = expiresAt && (Number(seconds) + 3600) * 1000 + expiresAt - Date.now()
    if (type === 'member') return client.zadd(key, until, member)
    return client.set(key, value ?? count ?? 1, ...(until ? ['PXAT', until] : []))
  })
  await Promise.all(commands)
}

export function unpackLmdb(directory) {
  for (const name of LMDB_FILES)
    writeFileSync(join(directory, name), gunzipSync(readFileSync(join(FIXTURE, `${name}.gz`))))
}
