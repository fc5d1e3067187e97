// What an earlier release stored, put to use by this one.

import { globSync, readFileSync } from 'node:fs'
import { fileURLToPath } from 'node:url'
import { memoryStore } from 'poppy-kit/express'
import { fileStore } from 'poppy-kit/file-store'
import { postgresStore } from 'poppy-kit/postgres'
import { redisStore } from 'poppy-kit/redis'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { hosts } from '../../support/hosts.ts'
import { hasPostgres, startPostgres } from '../../support/postgres.ts'
import { hasRedis, startRedis } from '../../support/redis.ts'
import { closeAfterTest, createTempDirectory } from '../../support/stores.ts'
import { loadEntries, loadRedis, readEntries, readFixture, unpackLmdb } from './fixture.ts'
import { useAllRecords } from './fixture-uses.ts'
import { startFullSite } from './full-site.ts'
import { getRecordKind, observeStore } from './observed-store.ts'

const { at, held, entries } = readFixture()
const getRecordKinds = (some) => [...new Set(some.map(({ key }) => getRecordKind(key)))]

test('the fixture has every kind of state that the source names', () => {
  const cwd = fileURLToPath(new URL('../../../packages', import.meta.url))
  const sources = globSync(`${cwd}/*/src/**/*.ts`).map((file) => readFileSync(file, 'utf8'))
  const calls = [...sources.join('\n').matchAll(/storage\s*\.(table|key)(?:<.*>)?\(\s*(?:'([^']+)')?/g)]
  expect(
    calls.filter(([, call, name]) => call === 'table' && !name),
    'name each table with a literal',
  ).toEqual([])
  // The keys whose names are not literals are counters, which hold only a number.
  const named = new Set(calls.flatMap(([, , name]) => name ?? []))
  expect([...named]).toEqual(expect.arrayContaining(getRecordKinds(entries.filter(({ type }) => type !== 'counter'))))
  const kinds = getRecordKinds([
    ...entries,
    ...readEntries('accounts'),
    ...readEntries('capacity'),
    ...readEntries('activity-log'),
  ])
  expect([...named].filter((name) => !kinds.includes(name))).toEqual([])
})

async function memory() {
  const store = closeAfterTest(memoryStore())
  await loadEntries(store, entries)
  return store
}

function lmdb() {
  const directory = createTempDirectory()
  unpackLmdb(directory)
  return closeAfterTest(fileStore(directory))
}

async function redis() {
  const server = await startRedis()
  const client = server.connect()
  onTestFinished(() => {
    client.disconnect()
    return server.stop()
  })
  await loadRedis(client, entries)
  return closeAfterTest(redisStore(client, { deadlineMs: 30_000 }))
}

async function openPostgres() {
  const server = await startPostgres()
  const pool = server.connect()
  onTestFinished(() => pool.end().then(server.stop))
  const store = closeAfterTest(postgresStore(pool))
  await loadEntries(store, entries)
  return store
}

async function expectToServe(host, open) {
  vi.useFakeTimers({ toFake: ['Date'], now: at })
  const store = observeStore(await open())
  const company = await startFullSite(host, store)
  onTestFinished(company.close)
  const stored = new Set(entries.map(({ key }) => key))
  await useAllRecords(company, structuredClone(held))
  expect(company.servers.flatMap(({ errors }) => errors)).toEqual([])
  const used = [...store.found].filter((key) => stored.has(key)).map(getRecordKind)
  const unused = getRecordKinds(entries.filter(({ type }) => type !== 'counter')).filter((kind) => !used.includes(kind))
  expect(unused, 'kinds that nothing in fixture-uses.ts reads').toEqual([])
}

describe('each kind of state in format version 1 still does its job', () => {
  test('in a store that is given the entries', () => expectToServe(hosts[0], memory))
  test("in the file store's own files", () => expectToServe(hosts[3], lmdb))
  test.skipIf(!hasRedis)("in Redis's own keys", () => expectToServe(hosts[1], redis))
  test.skipIf(!hasPostgres)('in PostgreSQL', () => expectToServe(hosts[2], openPostgres))
})
