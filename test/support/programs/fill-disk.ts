// Writes until the file size limit is reached, then reports whether the store still responds.
import { fileStore } from 'poppy-kit/file-store'

const store = fileStore(process.argv[2])
async function repeatUntilRejected(call) {
  for (let n = 0; ; n++) {
    const results = await Promise.allSettled([call(`{${n}}`), call(`{${n}}:twin`)])
    if (results.some(({ status }) => status === 'rejected')) return n
  }
}
const grantKeys = Array.from({ length: 200 }, (_, n) => `{grant}:${n}`)
await store.write(grantKeys.map((key) => ({ key, value: 'x'.repeat(500) })))
const written = await repeatUntilRejected((key) => store.write([{ key, value: 'x'.repeat(20_000) }]))
const createClaimRequest = (key) => ({ read: [], claims: [{ key: key.padEnd(400), ttlMs: 600_000 }], counts: [] })
const claimed = await repeatUntilRejected((key) => store.admit(createClaimRequest(key)))
const [last] = await store.get([`{${written - 1}}`])
const { lostClaim } = await store.admit(createClaimRequest(`{${claimed - 1}}`), 'revocation')
const writeError = await store.write([{ key: '{small}', value: 'v' }]).catch((error) => error.message)
let revokedCount = 0
for (const key of grantKeys) {
  await store.admit(createClaimRequest(key), 'revocation')
  if (await store.write([{ key, value: undefined }], 'revocation')) revokedCount++
}
await store.close()
console.log(JSON.stringify({ written, lastLength: last.length, lostClaim, writeError, revokedCount }))
