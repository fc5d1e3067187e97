import { memoryStore } from '@poppy-kit/core'
import { storeContract } from 'poppy-kit/testing'
import { test } from 'vitest'

const patchEach = (list, change) => list.map((item) => ({ ...item, ...change(item) }))

// Each entry is a possible bug in a custom store, with the contract case that must detect it.
const faults = {
  'checks, and then writes': [
    'exactly one of many concurrent creates',
    (real) => ({
      async write(changes) {
        const values = await real.get(changes.map(({ key }) => key))
        if (changes.some(({ expect }, n) => expect !== undefined && expect !== (values[n] ?? null))) return false
        return real.write(patchEach(changes, () => ({ expect: undefined })))
      },
    }),
  ],
  'caches reads': [
    'a change is visible immediately',
    (real, cache = {}) => ({ get: (keys) => (cache[keys] ??= real.get(keys)) }),
  ],
  'caches what admit reads, which would hide a revocation': [
    'admit sees a change immediately',
    (real, cache = {}) => ({
      async admit(request) {
        cache[request.read] ??= await real.get(request.read)
        return { ...(await real.admit(request)), values: cache[request.read] }
      },
    }),
  ],
  'returns expired records from admit until they are swept': [
    'admit does not read a record that has expired',
    (real, rows = {}) => ({
      write: async ([{ key, value }]) => Boolean(Object.assign(rows, { [key]: value })),
      admit: async (request) => ({ ...(await real.admit(request)), values: request.read.map((key) => rows[key]) }),
    }),
  ],
  'treats an empty value as absent': [
    'values round-trip exactly',
    (real) => ({ get: async (keys) => (await real.get(keys)).map((value) => value || undefined) }),
  ],
  'ignores the case of keys': [
    'keys differ by case',
    (real) => ({
      get: (keys) => real.get(keys.map((key) => key.toLowerCase())),
      write: (changes) => real.write(patchEach(changes, ({ key }) => ({ key: key.toLowerCase() }))),
    }),
  ],
  'never expires records': [
    'a record expires',
    (real) => ({ write: (changes) => real.write(patchEach(changes, () => ({ ttlMs: undefined }))) }),
  ],
  'lists by name': [
    'list returns the members that expire soonest',
    (real) => ({ list: async (index, limit) => (await real.list(index, 99)).sort().slice(0, limit) }),
  ],
  'keeps claims in each process': [
    'of 200 concurrent calls with the same claims',
    (_, own = memoryStore()) => ({ admit: own.admit, close: own.close }),
  ],
  'counts replays': [
    'no counter is incremented',
    (real) => ({
      async admit(request) {
        const admission = await real.admit(request)
        if (admission.lostClaim !== undefined) await real.admit({ ...request, claims: [] })
        return admission
      },
    }),
  ],
  'cannot stop a watcher': [
    'a stopped watcher',
    (real) => ({ watch: (channel, listener) => real.watch(channel, listener).then(() => () => {}) }),
  ],
}

test.for(Object.entries(faults))('the contract fails a store that %s', async ([, [caseName, override]], { expect }) => {
  const real = memoryStore()
  const { run } = storeContract(() => ({ ...real, ...override(real) })).find(({ name }) => name.startsWith(caseName))
  await expect(run()).rejects.toMatchObject({ code: 'ERR_ASSERTION' })
})
