// Calls the store's methods and never closes it. The process must still exit.
import { openStore } from '../open-store.ts'

const { store, end } = await openStore(JSON.parse(process.argv[2]))
await store.check?.()
await store.watch('{c}', () => {})
await store.write([{ key: '{a}', value: 'v', ttlMs: 60_000 }])
await store.admit({ read: ['{a}'], claims: [{ key: '{b}', ttlMs: 60_000 }], counts: [] })
await store.notify('{c}', `from ${process.pid}`)
await end?.()
