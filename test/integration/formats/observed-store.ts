/** The kind of state that a key holds, as the source names it. */
export const getRecordKind = (key) => /^poppy:[\w-]{8}:([^{]+)\{/.exec(key)[1]

/**
 * A store that notes what passes through it. `calls` has every argument, `entries` what the store now holds, and
 * `found` the keys at which something was found.
 */
export function observeStore(store) {
  const calls = []
  const entries = new Map()
  const found = new Set()
  const note = (type, key, ttlMs, more?) =>
    entries.set(`${key} ${more?.member ?? ''}`, { type, key, ...more, expiresAt: ttlMs && Date.now() + ttlMs })
  const noteRead = (keys, values) => keys.forEach((key, at) => void (values[at] === undefined || found.add(key)))

  const noting = {
    get: noteRead,
    list: (index, _limit, members) => noteRead([index], members),
    write(changes, _priority, written) {
      for (const { key, index, member, value, ttlMs } of written ? changes : []) {
        if (key ? value === undefined : ttlMs === 0) entries.delete(`${key ?? index} ${member ?? ''}`)
        else note(key ? 'record' : 'member', key ?? index, ttlMs, { value, member })
      }
    },
    admit({ read, claims, counts }, _priority, { values, lostClaim, tallies }) {
      noteRead(read, values)
      if (lostClaim !== undefined) found.add(claims[lostClaim].key)
      for (const { key, ttlMs } of claims.slice(0, lostClaim)) note('claim', key, ttlMs)
      for (const [at, { count, resetAt }] of tallies.entries()) {
        note('counter', counts[at].key, resetAt - Date.now(), { count })
      }
    },
    notify() {},
    watch() {},
  }
  const methods = Object.entries(noting).map(([name, after]) => [
    name,
    async (first, second) => {
      calls.push([name, first, second])
      const result = await store[name](first, second)
      after(first, name === 'get' ? result : second, result)
      return result
    },
  ])
  // Several sites share it, so it is for its owner to close.
  return { ...Object.fromEntries(methods), close: async () => {}, calls, entries, found }
}
