import assert from 'node:assert/strict'
import type { Admission, AdmitRequest, Store } from '@poppy-kit/core'
import {
  assertSameContent,
  type ContractCases,
  LONG_TTL_MS,
  runConcurrently,
  SHORT_TTL_MS,
  waitForShortExpiry,
} from './store-contract-helpers.ts'

function admit(store: Store, request: Partial<AdmitRequest>): Promise<Admission> {
  return store.admit({ read: [], claims: [], counts: [], ...request })
}

const createClaim = (key: string, ttlMs = LONG_TTL_MS) => ({ key, ttlMs })
const createIncrement = (key: string, amount?: number, windowMs = LONG_TTL_MS) => ({ key, windowMs, amount })
const summarizeResult = ({ values, lostClaim, tallies }: Admission) => [
  values,
  lostClaim,
  tallies.map((tally) => tally.count),
]

export const admitCases: ContractCases = {
  async 'admit reads, claims and counts across groups'({ store, other, key }) {
    await store.write([{ key: key('token', 'one'), value: 'T', ttlMs: LONG_TTL_MS }])
    await store.write([{ key: key('grant', 'two'), value: 'G', ttlMs: LONG_TTL_MS }])
    const read = [key('grant', 'two'), key('absent', 'three'), key('token', 'one')]
    const request = {
      read,
      claims: [createClaim(key('proof', 'three'))],
      counts: [
        createIncrement(key('user', 'four')),
        createIncrement(key('bytes', 'three'), 5),
        createIncrement(key('agent', 'four'), 2),
      ],
    }
    const values = ['G', undefined, 'T']
    assertSameContent(summarizeResult(await admit(other, request)), [values, undefined, [1, 5, 2]])
    assertSameContent(summarizeResult(await admit(store, request)), [values, 0, []])
    assertSameContent(summarizeResult(await admit(store, { counts: request.counts })), [[], undefined, [2, 10, 4]])
    assertSameContent(summarizeResult(await admit(store, { read })), [values, undefined, []])
    assertSameContent(summarizeResult(await admit(store, {})), [[], undefined, []])
  },

  async 'admit sees a change immediately, including to a record that it has just read'({ store, other, key }) {
    const read = [key('grant')]
    for (const [n, value] of ['1', '2', undefined, '3', undefined].entries()) {
      await store.write([{ key: key('grant'), value }])
      assertSameContent((await admit(other, { read, claims: [createClaim(key(`proof ${n}`))] })).values, [value])
      assertSameContent((await admit(other, { read })).values, [value])
    }
  },

  async 'admit does not read a record that has expired'({ store, key }) {
    const read = [key('session')]
    await store.write([{ key: key('session'), value: 'idle', ttlMs: SHORT_TTL_MS }])
    await waitForShortExpiry()
    assertSameContent((await admit(store, { read, claims: [createClaim(key('proof'))] })).values, [undefined])
    assertSameContent((await admit(store, { read })).values, [undefined])
  },

  async 'claims are acquired in order, and none after a conflict'({ store, key }) {
    for (const groups of ['aaa', 'bcd', 'eff']) {
      const claims = [...groups].map((group, n) => createClaim(key(`${n}`, group)))
      await admit(store, { claims: claims.slice(1, 2) })
      assert.equal((await admit(store, { claims })).lostClaim, 1)
      assert.equal((await admit(store, { claims: claims.slice(0, 1) })).lostClaim, 0)
      assert.equal((await admit(store, { claims: claims.slice(2) })).lostClaim, undefined)
    }
  },

  async 'no counter is incremented when a later claim conflicts'({ store, key }) {
    const claims = [createClaim(key('session', 'one')), createClaim(key('proof', 'two'))]
    const counts = [createIncrement(key('user', 'three'), 5)]
    await admit(store, { claims: claims.slice(1) })
    assertSameContent(summarizeResult(await admit(store, { claims, counts })), [[], 1, []])
    assertSameContent(summarizeResult(await admit(store, { counts })), [[], undefined, [5]])
  },

  async 'of 200 concurrent calls with the same claims, one succeeds and is counted'(context) {
    const { store, key } = context
    const counts = [createIncrement(key('user', 'three'))]
    const claims = [createClaim(key('session', 'one')), createClaim(key('proof', 'two'))]
    const results = await runConcurrently(context, 200, (handle) => admit(handle, { claims, counts }))
    assert.equal(results.filter(({ lostClaim }) => lostClaim === undefined).length, 1)
    assert.equal((await admit(store, { counts })).tallies[0]?.count, 2)
  },

  async 'a conflicting claim does not change the expiry of a claim'({ store, key }) {
    const acquireClaim = async (label: string, ttlMs: number) =>
      (await admit(store, { claims: [createClaim(key(label), ttlMs)] })).lostClaim === undefined
    assertSameContent(
      [
        await acquireClaim('long', LONG_TTL_MS),
        await acquireClaim('long', SHORT_TTL_MS),
        await acquireClaim('short', SHORT_TTL_MS),
      ],
      [true, false, true],
    )
    await waitForShortExpiry()
    assertSameContent(
      [
        await acquireClaim('long', LONG_TTL_MS),
        await acquireClaim('short', LONG_TTL_MS),
        await acquireClaim('short', 1),
      ],
      [false, true, false],
    )
  },

  async 'each of 1,000 concurrent increments returns a distinct value'(context) {
    const counts = [createIncrement(context.key('user'))]
    const results = await runConcurrently(context, 1000, (store) => admit(store, { counts }))
    assertSameContent(
      results.map(({ tallies }) => tallies[0]?.count ?? 0).sort((a, b) => a - b),
      results.map((_, n) => n + 1),
    )
  },

  async 'amounts may be large, zero or negative'({ store, key }) {
    const add = async (amount: number) =>
      (await admit(store, { counts: [createIncrement(key('n'), amount)] })).tallies[0]?.count
    assertSameContent(
      [await add(0), await add(2 ** 40), await add(0), await add(3 - 2 ** 40)],
      [0, 2 ** 40, 2 ** 40, 3],
    )
  },

  async 'a window starts with its first increment, is not extended by later ones, and then resets'({ store, key }) {
    const started = Date.now()
    await admit(store, { counts: [createIncrement(key('long')), createIncrement(key('short'), 7, SHORT_TTL_MS)] })
    await waitForShortExpiry()
    const { tallies } = await admit(store, {
      counts: [createIncrement(key('long'), 1, 9 * LONG_TTL_MS), createIncrement(key('short'))],
    })
    const elapsed = Date.now() - started
    assertSameContent(
      tallies.map((tally) => tally.count),
      [2, 1],
    )
    for (const { resetAt } of tallies) {
      assert.ok(Math.abs(resetAt - started - LONG_TTL_MS) <= elapsed + 1000, `resetAt is ${resetAt - started} ms away.`)
    }
  },

  async 'concurrent calls each receive their own result'(context) {
    const { store, key } = context
    await admit(store, { claims: [createClaim(key('taken'))] })
    await runConcurrently(context, 60, async (handle, n) => {
      const createOwnKey = (label: string) => key(label, `${n}`)
      await handle.write([{ key: createOwnKey('record'), value: `${n}`, ttlMs: LONG_TTL_MS }])
      const claims = [createClaim(n % 3 ? createOwnKey('proof') : key('taken'))]
      const admission = await admit(handle, {
        read: [createOwnKey('record')],
        claims,
        counts: [createIncrement(createOwnKey('count'), n)],
      })
      assertSameContent(summarizeResult(admission), n % 3 ? [[`${n}`], undefined, [n]] : [[`${n}`], 0, []])
    })
  },
}
