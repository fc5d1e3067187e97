import assert from 'node:assert/strict'
import {
  assertSameContent,
  type ContractCases,
  LONG_TTL_MS,
  runConcurrently,
  SHORT_TTL_MS,
  waitForShortExpiry,
} from './store-contract-helpers.ts'

const EDGE_CASE_STRINGS = ['', '0', 'null', 'false', ' a ', 'a\u0000b\r\n', '"\\/%s', 'é漢😀\u2028', '\ufeffa']

export const recordCases: ContractCases = {
  async 'get returns values in order, across groups, with undefined for absent keys'({ store, other, key }) {
    const [a, b] = [key('a', 'one'), key('b', 'two')]
    assert.equal(await store.write([{ key: a, value: 'A' }]), true)
    await store.write([{ key: b, value: 'B', ttlMs: LONG_TTL_MS }])
    assertSameContent(await other.get([b, key('absent'), a, b]), ['B', undefined, 'A', 'B'])
    assertSameContent(await other.get([]), [])
  },

  async 'values round-trip exactly, up to a megabyte'({ store, other, key }) {
    const records = [...EDGE_CASE_STRINGS, 'é'.repeat(2 ** 19)].map((value, n) => ({ key: key(`${n}`), value }))
    await store.write(records.map((record) => ({ ...record, ttlMs: LONG_TTL_MS })))
    for (const record of records) {
      assert.ok((await other.get([record.key]))[0] === record.value, `${record.key} did not round-trip.`)
      assert.equal(await other.write([{ key: record.key, value: undefined, expect: record.value }]), true)
    }
  },

  async 'keys differ by case, punctuation and their 400th character'({ store, key }) {
    const long = key('').padEnd(399, 'x')
    const keys = [...['k', 'K', 'k ', 'k*', 'k%', "k'"].map((label) => key(label)), `${long}1`, `${long}2`]
    await store.write(keys.map((name) => ({ key: name, value: name, ttlMs: LONG_TTL_MS })))
    assertSameContent(await store.get(keys), keys)
  },

  async 'a change is visible immediately on another handle that has just read the record'({ store, other, key }) {
    for (const value of ['1', '2', undefined, '3', undefined]) {
      await other.get([key('a')])
      await store.write([{ key: key('a'), value }])
      assertSameContent(await other.get([key('a')]), [value])
    }
  },

  async 'a record expires, and then counts as absent'({ store, key }) {
    await store.write([{ key: key('a'), value: 'old', ttlMs: SHORT_TTL_MS }])
    await waitForShortExpiry()
    assertSameContent(await store.get([key('a')]), [undefined])
    assert.equal(await store.write([{ key: key('a'), value: 'new', expect: 'old' }]), false)
    assert.equal(await store.write([{ key: key('a'), value: 'new', expect: null, ttlMs: LONG_TTL_MS }]), true)
  },

  async 'writing a record again replaces its TTL'({ store, key }) {
    const lifetimes = [
      [SHORT_TTL_MS, 90 * 86_400_000],
      [SHORT_TTL_MS, undefined],
      [undefined, SHORT_TTL_MS],
    ]
    for (const callIndex of [0, 1]) {
      await store.write(lifetimes.map((ttls, n) => ({ key: key(`${n}`), value: 'v', ttlMs: ttls[callIndex] })))
    }
    await waitForShortExpiry()
    assertSameContent(await store.get([key('0'), key('1'), key('2')]), ['v', 'v', undefined])
  },

  async 'one mismatched expect prevents every change'({ store, key }) {
    await store.write([
      { key: key('kept'), value: '', ttlMs: LONG_TTL_MS },
      { key: key('guard'), value: 'now', ttlMs: LONG_TTL_MS },
    ])
    const changes = [
      { key: key('added'), value: 'v', expect: null, ttlMs: LONG_TTL_MS },
      { key: key('kept'), value: undefined },
      { index: key('index'), member: 'm', ttlMs: LONG_TTL_MS },
    ]
    const state = async () => [await store.get([key('added'), key('kept')]), await store.list(key('index'), 9)]
    for (const expect of ['NOW', 'now ', '', null]) {
      assert.equal(await store.write([...changes, { key: key('guard'), value: undefined, expect }]), false)
    }
    assert.equal(await store.write([{ key: key('kept'), value: 'v', expect: null }]), false)
    assert.equal(await store.write([{ key: key('added'), value: 'v', expect: '' }]), false)
    assertSameContent(await state(), [[undefined, ''], []])
    assert.equal(await store.write([...changes, { key: key('guard'), value: undefined, expect: 'now' }]), true)
    assertSameContent(await state(), [['v', undefined], ['m']])
  },

  async 'a write of no changes succeeds'({ store }) {
    assert.equal(await store.write([]), true)
  },

  async 'exactly one of many concurrent creates succeeds, and one of many concurrent deletes'(context) {
    const key = context.key('a')
    const created = await runConcurrently(context, 100, (store, n) =>
      store.write([{ key, value: `${n}`, expect: null }]),
    )
    assert.equal(created.filter(Boolean).length, 1)
    const expect = `${created.indexOf(true)}`
    const taken = await runConcurrently(context, 100, (store) => store.write([{ key, value: undefined, expect }]))
    assert.equal(taken.filter(Boolean).length, 1)
  },

  async 'no update is lost, and no reader sees half of a write'(context) {
    const keys = [context.key('a'), context.key('b')]
    await runConcurrently(context, 10, async (store) => {
      for (let written = false; !written;) {
        const [a, b] = await store.get(keys)
        assert.equal(a, b)
        const value = `${Number(a ?? 0) + 1}`
        written = await store.write(keys.map((key) => ({ key, value, expect: a ?? null, ttlMs: LONG_TTL_MS })))
      }
    })
    assertSameContent(await context.store.get(keys), ['10', '10'])
  },

  async 'list returns the members that expire soonest, up to the limit'({ store, other, key }) {
    const index = key('index')
    const put = (member: string, ttlFactor: number) => store.write([{ index, member, ttlMs: ttlFactor * LONG_TTL_MS }])
    assertSameContent(await other.list(index, 5), [])
    await put('a', 3)
    await put('b', 1)
    await put('c', 2)
    assertSameContent(await other.list(index, 5), ['b', 'c', 'a'])
    assertSameContent(await other.list(index, 2), ['b', 'c'])
    assertSameContent(await other.list(index, 0), [])
    await put('b', 4)
    await put('a', 1)
    assertSameContent(await other.list(index, 5), ['a', 'c', 'b'])
    await put('c', 0)
    await put('never listed', 0)
    assertSameContent(await other.list(index, 5), ['a', 'b'])
  },

  async 'members expire individually, and expired members do not count toward the limit'({ store, key }) {
    const index = key('index')
    await store.write([{ index, member: 'renewed', ttlMs: SHORT_TTL_MS }])
    await store.write([{ index, member: 'renewed', ttlMs: LONG_TTL_MS }])
    await store.write([{ index, member: 'brief', ttlMs: SHORT_TTL_MS }])
    await waitForShortExpiry()
    assertSameContent(await store.list(index, 1), ['renewed'])
  },

  async 'members round-trip exactly, and only from their own index'({ store, key }) {
    const members = [...EDGE_CASE_STRINGS, 'm'.repeat(3000)]
    await store.write(members.map((member) => ({ index: key('i'), member, ttlMs: LONG_TTL_MS })))
    await store.write(
      ['i:', 'i2', 'i '].map((label) => ({ index: key(label), member: 'unrelated', ttlMs: LONG_TTL_MS })),
    )
    assertSameContent((await store.list(key('i'), 99)).sort(), members.sort())
  },

  async 'a large index is emptied page by page'({ store, key }) {
    const index = key('index')
    const members = Array.from({ length: 2500 }, (_, n) => `member ${n}`)
    await store.write(members.map((member) => ({ index, member, ttlMs: LONG_TTL_MS })))
    const seen: string[] = []
    for (const size of [1000, 1000, 500, 0]) {
      const page = await store.list(index, 1000)
      assert.equal(page.length, size)
      seen.push(...page)
      await store.write(page.map((member) => ({ index, member, ttlMs: 0 })))
    }
    assertSameContent(seen.sort(), members.sort())
  },

  async 'close finishes pending writes, and may be called twice'({ store, other, key }) {
    const written = store.write([{ key: key('a'), value: 'v', ttlMs: LONG_TTL_MS }])
    await store.close()
    assertSameContent(await other.get([key('a')]), ['v'])
    assert.equal(await written, true)
  },
}
