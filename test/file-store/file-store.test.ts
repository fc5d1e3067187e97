import { execFile, spawn } from 'node:child_process'
import { once } from 'node:events'
import { readdirSync, readFileSync, statSync, truncateSync, utimesSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { promisify } from 'node:util'
import { open } from 'lmdb'
import { fileStore } from 'poppy-kit/file-store'
import { afterEach, describe, expect, onTestFinished, test, vi } from 'vitest'
import { encodeEntry } from '../../packages/file-store/src/table.ts'
import { SOURCE_CONDITION } from '../support/processes.ts'
import { claim, closeAfterTest, count, createTempDirectory, fill, MINUTE, times } from '../support/stores.ts'
import { waitUntil } from '../support/wait.ts'

afterEach(() => {
  vi.useRealTimers()
  vi.restoreAllMocks()
})

const records = times(600, (n) => ({ key: `{a}:${n}`, value: `${n}`.padEnd(n % 50 ? 300 : 9000, '.') }))

async function createPopulatedStore() {
  const directory = createTempDirectory()
  const store = fileStore(directory)
  await store.write([...records, { index: '{a}:index', member: 'm', ttlMs: MINUTE }])
  await Promise.all(times(600, (n) => claim(store, `{${n}}`.padEnd(200))))
  await count(store, '{counter}')
  await store.close()
  return directory
}

function openRawFile(path) {
  return open({ path, encoding: 'binary', overlappingSync: false, noSync: path.endsWith('replay.mdb') })
}

describe('opening', () => {
  test('finds records, indexes, claims and counters unchanged after a reopen', async () => {
    const store = closeAfterTest(fileStore(`${await createPopulatedStore()}/`))
    expect(await store.get(records.map(({ key }) => key))).toEqual(records.map(({ value }) => value))
    expect(await store.list('{a}:index', 5)).toEqual(['m'])
    expect(await claim(store, '{599}'.padEnd(200))).toBe(false)
    expect(await count(store, '{counter}')).toBe(2)
  })

  test('creates missing directories, and files that only their owner can read', () => {
    const directory = join(createTempDirectory(), 'data', 'poppy.v1')
    closeAfterTest(fileStore(directory))
    expect(readdirSync(directory).sort()).toEqual(['records.mdb', 'records.mdb-lock', 'replay.mdb', 'replay.mdb-lock'])
    for (const name of ['.', ...readdirSync(directory)]) expect(statSync(join(directory, name)).mode & 0o077).toBe(0)
  })

  test('a second handle opens while the first is writing', async () => {
    const directory = createTempDirectory()
    const first = closeAfterTest(fileStore(directory))
    for (let n = 0; n < 20; n++) {
      const written = first.write([{ key: '{a}', value: `${n}` }])
      await new Promise((resolve) => setTimeout(resolve, n % 3))
      const second = fileStore(directory)
      await written
      expect(await second.get(['{a}'])).toEqual([`${n}`])
      await second.close()
    }
  })

  test('a path that is a file, a missing path and an invalid maxBytes are configuration errors', () => {
    const file = join(createTempDirectory(), 'notes.txt')
    writeFileSync(file, 'mine')
    expect(() => fileStore(file)).toThrow(/store_unavailable/)
    for (const path of [undefined, '']) expect(() => fileStore(path)).toThrow(/invalid_store_option/)
    for (const maxBytes of [2 ** 20 - 1, Number.NaN, '4GB']) {
      expect(() => fileStore(createTempDirectory(), { maxBytes })).toThrow(/invalid_store_option/)
    }
  })

  const edit = (change) => (path) => writeFileSync(path, change(readFileSync(path)))
  const editEntries = (change) => async (path) => {
    const raw = openRawFile(path)
    change(raw)
    await raw.close()
  }
  const faults = [
    ['empty', 'store_damaged', (path) => truncateSync(path, 0)],
    ['not an LMDB file', 'store_damaged', (path) => writeFileSync(path, 'hello\n'.repeat(9000))],
    ['truncated inside its header', 'store_damaged', (path) => truncateSync(path, 100)],
    [
      'truncated to half of its used pages',
      'store_damaged',
      edit((bytes) => bytes.subarray(0, bytes.findLastIndex(Boolean) >> 1)),
    ],
    ['zeroed after its header', 'store_damaged', edit((bytes) => bytes.fill(0, 32_768))],
    ['overwritten in the middle', 'store_damaged', edit((bytes) => bytes.fill(0xab, 65_636, 131_072))],
    ["another program's LMDB file", 'store_damaged', editEntries((raw) => raw.removeSync('format'))],
    ['of a newer format', 'store_too_new', editEntries((raw) => raw.putSync('format', encodeEntry('2', Infinity)))],
  ]

  describe.each(['records.mdb', 'replay.mdb'])('%s', (name) => {
    test.each(faults)('that is %s gives %s and is not modified', async (_, code, corruptFile) => {
      const directory = await createPopulatedStore()
      await corruptFile(join(directory, name))
      const readContents = () =>
        Buffer.concat(['records.mdb', 'replay.mdb'].map((file) => readFileSync(join(directory, file))))
      const before = readContents()
      expect(() => fileStore(directory)).toThrow(
        expect.objectContaining({ code, message: expect.stringContaining(name) }),
      )
      expect(readContents().equals(before)).toBe(true)
    })
  })

  test.each([
    ['kept if it is intact', () => {}, false],
    ['replaced if power loss corrupted it', (path) => truncateSync(path, 40_000), true],
  ])('after a reboot the unflushed file is %s', async (_, corruptFile, claimable) => {
    const directory = await createPopulatedStore()
    corruptFile(join(directory, 'replay.mdb'))
    utimesSync(join(directory, 'replay.mdb'), 1000, 1000)
    const store = closeAfterTest(fileStore(directory))
    expect(await claim(store, '{0}'.padEnd(200))).toBe(claimable)
    expect(await store.get([records[0].key])).toEqual([records[0].value])
  })
})

describe('the size limit', () => {
  const maxBytes = 2 ** 20
  const value = 'x'.repeat(3000)

  test('reserves 10% for high priority, accepts critical writes and claims, and loses no data', async () => {
    const directory = createTempDirectory()
    const store = closeAfterTest(fileStore(directory, { maxBytes }))
    const ordinary = await fill((n) => store.write([{ key: `{${n}}`, value }]))
    const vetted = await fill((n) => store.write([{ key: `{vetted ${n}}`, value }], 'vetted'))
    expect(ordinary / vetted).toBeCloseTo(9, -0.5)
    expect(statSync(join(directory, 'records.mdb')).size).toBeLessThan(maxBytes)
    expect(await store.write([{ key: '{revoked}', value }], 'revocation')).toBe(true)
    expect(await claim(store, '{proof}')).toBe(true)
    const keys = times(ordinary + 1, (n) => `{${n}}`)
    expect(await store.get(keys)).toEqual([...times(ordinary, () => value), undefined])
    await Promise.all(keys.map((key) => store.write([{ key, value: undefined }])))
    expect(await store.write([{ key: '{again}', value }])).toBe(true)
  })

  test('never evicts a claim, and has capacity again once entries expire', async () => {
    vi.useFakeTimers({ toFake: ['Date'] })
    const store = closeAfterTest(fileStore(createTempDirectory(), { maxBytes }))
    const write = (n) => store.write([{ key: `{${n}}`, value, ttlMs: MINUTE }])
    await fill(write)
    await fill((n) => claim(store, `{${n}}`.padEnd(300)))
    expect(await claim(store, '{0}'.padEnd(300), { priority: 'revocation' })).toBe(false)
    vi.setSystemTime(Date.now() + MINUTE)
    await waitUntil(() => Promise.all([write('new'), claim(store, '{new}')]))
  })

  test('a full disk fails the calls that need space, but accepts revocations and loses no data', async () => {
    const directory = createTempDirectory()
    const program = fileURLToPath(new URL('../support/programs/fill-disk.ts', import.meta.url))
    const command = ['-c', 'ulimit -f 8192; exec "$@"', 'sh', process.execPath, SOURCE_CONDITION, program, directory]
    const report = JSON.parse((await promisify(execFile)('sh', command)).stdout)
    expect(report).toMatchObject({ lastLength: 20_000, lostClaim: 0, revokedCount: 200 })
    expect(report.writeError).toMatch(/cannot extend .*records.mdb: EFBIG/)
    const values = await closeAfterTest(fileStore(directory)).get(times(report.written, (n) => `{${n}}`))
    expect(values.every((stored) => stored.length === 20_000)).toBe(true)
  })
})

test('the sweep removes all expired entries from both files, and nothing else', async () => {
  vi.useFakeTimers({ toFake: ['Date'] })
  const directory = createTempDirectory()
  const store = closeAfterTest(fileStore(directory))
  await store.write(times(700, (n) => ({ key: `{a}:${n}`, value: 'v', ttlMs: n ? MINUTE : undefined })))
  await store.write(times(700, (n) => ({ index: '{a}:index', member: `${n}`, ttlMs: n ? MINUTE : 9 * MINUTE })))
  await Promise.all(times(700, (n) => Promise.all([claim(store, `{${n}}`), store.notify('{c}', 'hello')])))
  vi.setSystemTime(Date.now() + MINUTE)
  const files = ['records.mdb', 'replay.mdb'].map((name) => closeAfterTest(openRawFile(join(directory, name))))
  // records.mdb: the format key, the record and the member's two entries. replay.mdb: the format key and the sequence number.
  await waitUntil(() => expect(files.map((file) => file.getKeysCount())).toEqual([4, 2]))
  expect([await store.get(['{a}:0']), await store.list('{a}:index', 9)]).toEqual([['v'], ['0']])
})

test.each(['while the store is open', 'before the store opens'])(
  'the sweep deletes no live entry when the clock jumps a year ahead %s',
  async (moment) => {
    const directory = createTempDirectory()
    const first = fileStore(directory)
    await first.write([
      { key: '{a}', value: 'v', ttlMs: 60 * MINUTE },
      { index: '{a}:index', member: 'm', ttlMs: 60 * MINUTE },
    ])
    await claim(first, '{proof}')
    await first.close()
    vi.useFakeTimers({ toFake: ['Date', 'setTimeout', 'clearTimeout'] })
    const advanceClock = () => vi.setSystemTime(Date.now() + 365 * 24 * 60 * MINUTE)
    if (moment === 'before the store opens') advanceClock()
    const second = fileStore(directory)
    if (moment === 'while the store is open') advanceClock()
    vi.advanceTimersByTime(1000)
    vi.useRealTimers()
    await second.close()
    const store = closeAfterTest(fileStore(directory))
    expect([await store.get(['{a}']), await store.list('{a}:index', 9)]).toEqual([['v'], ['m']])
    expect(await claim(store, '{proof}')).toBe(false)
  },
)

test.each(['records.mdb', 'replay.mdb'])(
  'a process that is paused inside a write to %s does not block this event loop',
  async (name) => {
    const directory = createTempDirectory()
    const store = closeAfterTest(fileStore(directory))
    await store.write([{ key: '{a}', value: 'v' }])
    const program = fileURLToPath(new URL('../support/programs/hold-write-lock.ts', import.meta.url))
    const child = spawn(process.execPath, [program, join(directory, name)])
    onTestFinished(() => child.kill('SIGKILL'))
    await once(child.stdout, 'data')
    let isSettled = false
    const calls = [store.write([{ key: '{b}', value: 'v' }]), claim(store, '{proof}'), store.notify('{c}', 'hello')]
    const results = Promise.all(calls).finally(() => {
      isSettled = true
    })
    for (let tickCount = 0; tickCount < 20; tickCount++) await new Promise((resolve) => setTimeout(resolve, 1))
    expect([isSettled, await store.get(['{a}'])]).toEqual([false, ['v']])
    child.stdin.end('\n')
    expect(await results).toEqual([true, true, undefined])
  },
)

test('a write that fails halfway changes nothing, and does not affect other writes in its commit', async () => {
  const store = closeAfterTest(fileStore(createTempDirectory()))
  const invalidWrite = store.write(['{a}', '{a}'.padEnd(5000)].map((key) => ({ key, value: 'v' })))
  const validWrite = store.write([{ key: '{b}', value: 'v' }])
  await expect(invalidWrite).rejects.toThrow(/key/i)
  expect([await validWrite, await store.get(['{a}', '{b}'])]).toEqual([true, [undefined, 'v']])
})

test('the admit calls of one event loop iteration share one transaction', async () => {
  const directory = createTempDirectory()
  const store = closeAfterTest(fileStore(directory))
  const raw = closeAfterTest(openRawFile(join(directory, 'replay.mdb')))
  const before = raw.getStats().lastTxnId
  await Promise.all(times(200, (n) => claim(store, `{${n}}`)))
  expect(raw.getStats().lastTxnId - before).toBe(1)
})

test('one timer polls for any number of channels, and only while one is watched', async () => {
  const store = closeAfterTest(fileStore(createTempDirectory()))
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] })
  const stops = await Promise.all(times(500, (n) => store.watch(`{${n}}`, () => {})))
  expect(vi.getTimerCount()).toBe(1)
  for (const stop of stops) stop()
  expect(vi.getTimerCount()).toBe(0)
})

test('a closed store rejects calls', async () => {
  const store = fileStore(createTempDirectory())
  await store.close()
  for (const call of [store.get(['{a}']), store.write([]), claim(store, '{a}'), store.notify('{a}', '')]) {
    await expect(call).rejects.toThrow('closed')
  }
})
