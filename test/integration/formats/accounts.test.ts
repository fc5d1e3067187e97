import { createSite, memoryStore } from 'poppy-kit/express'
import { fileStore } from 'poppy-kit/file-store'
import { postgresStore } from 'poppy-kit/postgres'
import { redisStore } from 'poppy-kit/redis'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { getOperationService } from '../../../packages/operations/src/service.ts'
import { approveOperation, confirmOperation, proposeOperation, sendMessage } from '../../operations/requests.ts'
import { submitCredentials } from '../../sign-in/mediated-support.ts'
import { hosts } from '../../support/hosts.ts'
import { hasPostgres, startPostgres } from '../../support/postgres.ts'
import { hasRedis, startRedis } from '../../support/redis.ts'
import { advanceClock } from '../../support/site.ts'
import { closeAfterTest, createTempDirectory } from '../../support/stores.ts'
import { loadEntries, readEntries } from './fixture.ts'
import { createSignedInUser } from './full-run.ts'
import { ORIGIN, startFullSite } from './full-site.ts'
import { getRecordKind, observeStore } from './observed-store.ts'
import { browse, expectStatus, readTranscript, VERSIONS } from './requests.ts'

const STORE_OPENERS = {
  memory: () => closeAfterTest(memoryStore()),
  lmdb: () => closeAfterTest(fileStore(createTempDirectory())),
  async redis() {
    const server = await startRedis()
    const client = server.connect()
    onTestFinished(() => {
      client.disconnect()
      return server.stop()
    })
    return closeAfterTest(redisStore(client, { deadlineMs: 30_000 }))
  },
  async postgres() {
    const server = await startPostgres()
    const pool = server.connect()
    onTestFinished(() => pool.end().then(server.stop))
    return closeAfterTest(postgresStore(pool))
  },
}

async function startCompany(host, backend = STORE_OPENERS.memory()) {
  const store = observeStore(backend)
  const company = await startFullSite(host, store)
  onTestFinished(company.close)
  const log = host.kit.createActivityLog(company.site)

  /** Reads back every key that was ever written, and returns a line for each record, index member and counter. */
  async function dumpStore() {
    await log.flush()
    const changes = store.calls.flatMap(([method, argument]) => (method === 'write' ? argument : []))
    const keys = [...new Set(changes.flatMap(({ key }) => key ?? []))]
    const values = await backend.get(keys)
    const lines = keys.flatMap((key, index) => (values[index] === undefined ? [] : `${key} ${values[index]}`))
    for (const index of new Set(changes.flatMap((change) => change.index ?? [])))
      for (const member of await backend.list(index, 10_000)) lines.push(`${index} ${member}`)
    for (const { type, key } of store.entries.values()) if (type === 'counter' || type === 'claim') lines.push(key)
    return lines
  }
  const findLines = async (text) => (await dumpStore()).filter((line) => line.includes(text))
  return { ...company, store, findLines }
}

const approveBooking = (user, version, name, operation) =>
  version === '0.1' ? confirmOperation(user, operation) : approveOperation(user, { name }, operation)

/** Stores content of every kind for `account`. Each piece of content contains the account's id. */
async function createContent(company, account, version) {
  const user = await createSignedInUser(company, account, version, { dpop: false })
  const { cookie } = await expectStatus(303, user.join())
  await expectStatus(200, browse(company, cookie, `/cart?add=${account}-cart`))
  await proposeOperation(user, { name: `${account}-proposed` })
  for (const name of [`${account}-booked`, 'Unsure'])
    await approveBooking(user, version, name, await proposeOperation(user, { name }))
  const message = { text: `${account}-message`, context: { locale: 'en-IE' } }
  const conversationId = (await expectStatus(201, sendMessage(user, undefined, message))).body.conversation_id
  await readTranscript(company, user, conversationId)
  const json = version === '0.1' ? {} : { id: 'handoff' }
  await expectStatus(202, user.call(`/poppy/conversations/${conversationId}/handoff`, { json }))
  return { user, cookie, conversationId }
}

describe('eraseAccount leaves no content of the account, and keeps that of others', () => {
  for (const [index, [storeName, openStore]] of Object.entries(STORE_OPENERS).entries()) {
    const isMissing = (storeName === 'redis' && !hasRedis) || (storeName === 'postgres' && !hasPostgres)
    test.skipIf(isMissing)(storeName, { timeout: 60_000 }, async () => {
      const company = await startCompany(hosts[index % hosts.length], await openStore())
      const { site, findLines, desk } = company
      const erased = []
      for (const version of VERSIONS) erased.push(await createContent(company, 'erased_user', version))
      const kept = await createContent(company, 'retained_user', '1.0')
      const exportKept = async () => ({ ...(await site.exportAccount('retained_user')), exportedAt: undefined })
      const keptBefore = await exportKept()
      expect((await findLines('erased_user')).map(getRecordKind)).toEqual(
        expect.arrayContaining([
          'access',
          'session',
          'login',
          'browser-state',
          'operation',
          'conversation-event',
          'activity-chunk',
        ]),
      )

      await site.eraseAccount('erased_user')

      for (const { user } of erased) await expectStatus(401, user.call('/bookings'))
      expect(await findLines('erased_user')).toEqual([])
      expect(await findLines('"room":"Unsure"')).toHaveLength(1)
      expect((await findLines('en-IE')).filter((line) => !line.includes(kept.conversationId.slice(-16)))).toEqual([])
      expect(await exportKept()).toEqual(keptBefore)
      await expectStatus(200, kept.user.call('/bookings'))
      expect((await desk.waiting()).map(({ id }) => id)).toEqual([kept.conversationId])
      expect(company.servers.flatMap(({ errors }) => errors)).toEqual([])
    })
  }
})

describe.each(VERSIONS)('in %s', (version) => {
  const host = hosts[VERSIONS.indexOf(version)]

  test("exportAccount returns the account's content and no credential", async () => {
    const company = await startCompany(host)
    const { user, cookie } = await createContent(company, 'ada', version)
    await createContent(company, 'other_user', version)
    const contents = { csrfSecret: 'site-credential' }
    await company.site.browserSessions.states.put('ses_other', { account: 'ada', contents }, 60_000)
    const text = JSON.stringify(await company.site.exportAccount('ada'))
    for (const content of ['ada-cart', 'ada-proposed', 'ada-booked', 'ada-message', 'en-IE', 'operation.approved'])
      expect(text).toContain(content)
    const [grant] = await company.site.grants.listByAccount('ada')
    const { access_token, refresh_token } = user.tokens
    for (const excluded of [
      access_token,
      refresh_token,
      cookie.split('=')[1],
      grant.id,
      'site-credential',
      'other_user',
    ])
      expect(text).not.toContain(excluded)
  })

  test('V1-OP-27: an approval that is repeated after an erasure does not perform the action again', async () => {
    const company = await startCompany(host)
    const user = await createSignedInUser(company, 'ada', version, { dpop: false })
    const operation = await proposeOperation(user, { name: 'Loft' })
    await approveBooking(user, version, 'Loft', operation)
    await company.site.eraseAccount('ada')
    const returningUser = await createSignedInUser(company, 'ada', version, { dpop: false })
    const response = await approveBooking(returningUser, version, 'Loft', operation)
    expect([response.status, company.performed]).toEqual([200, ['Loft']])
    expect(response.text).toContain('erased')

    const signedOutUser = company.user('ada', version, { dpop: false })
    if (version === '0.1') await signedOutUser.start()
    expect((await approveBooking(signedOutUser, version, 'Loft', operation)).text).not.toContain('erased')
  })

  test('a running operation is not reconciled without its terms, and its late result is discarded', async () => {
    const { site, kit, findLines, ...company } = await startCompany(host)
    const user = await createSignedInUser(company, 'ada', version, { dpop: false })
    const operation = await proposeOperation(user, { name: 'Unsure' })
    await approveBooking(user, version, 'Unsure', operation)
    await site.eraseAccount('ada')
    const { definitions } = getOperationService(site)
    const reconcile = vi.fn()
    definitions.set('book', { ...definitions.get('book'), reconcile })
    advanceClock(60)
    expect(await kit.reconcile(site)).toMatchObject([{ id: operation.operation_id, account: undefined }])
    expect(reconcile).not.toHaveBeenCalled()
    const settled = await kit.settle(site, operation.operation_id, { state: 'succeeded', summary: 'late-result' })
    expect(settled.state).toBe('succeeded')
    expect(await findLines('late-result')).toEqual([])
  })

  test.each([
    ['conversation', (user) => sendMessage(user, undefined, { text: 'erased_user-message' })],
    ['operation', (user) => proposeOperation(user, { name: 'erased_user-proposed' })],
    ['browser-state', (_user, company, cookie) => browse(company, cookie, '/cart?add=erased_user-cart')],
  ])('a %s record that is in transit during the erasure is discarded', async (kind, sendRequest) => {
    const company = await startCompany(host)
    const user = await createSignedInUser(company, 'erased_user', version, { dpop: false })
    const { cookie } = await user.join()
    const { write } = company.store
    let erasure
    company.store.write = async (changes, priority) => {
      if (!erasure && changes.some(({ key }) => key && getRecordKind(key) === kind)) {
        erasure = company.site.eraseAccount('erased_user')
        await erasure
      }
      return write(changes, priority)
    }
    await sendRequest(user, company, cookie)
    expect(erasure).toBeDefined()
    expect(await company.findLines('erased_user')).toEqual([])
    expect(company.main.errors).toEqual([])
  })
})

test("eraseAccount deletes a pending one-time code's destination", async () => {
  const company = await startCompany(hosts[0])
  await submitCredentials(company.user('bo', '1.0'), 'coded-bo')
  const [line] = await company.findLines('"account":"')
  expect(await company.findLines('sentTo')).toHaveLength(1)
  await company.site.eraseAccount(/"account":"([^"]+)"/.exec(line)[1])
  expect(await company.findLines('sentTo')).toEqual([])
})

test('a site without the middleware rejects, and a repeated call on the full site completes the erasure', async () => {
  const company = await startCompany(hosts[0])
  await createContent(company, 'erased_user', '1.0')
  const script = createSite({ name: 'Rooms', origin: ORIGIN, store: company.store })
  onTestFinished(() => script.close())
  await expect(script.exportAccount('erased_user')).rejects.toMatchObject({ code: 'missing_step' })
  await expect(script.eraseAccount('erased_user')).rejects.toMatchObject({ code: 'missing_step' })
  await company.site.eraseAccount('erased_user')
  expect(await company.findLines('erased_user')).toEqual([])
})

test.each([undefined, '', {}])('both methods reject the account id %j', async (account) => {
  const site = createSite({ name: 'Rooms', origin: ORIGIN })
  onTestFinished(() => site.close())
  await expect(site.exportAccount(account)).rejects.toMatchObject({ code: 'invalid_account' })
  await expect(site.eraseAccount(account)).rejects.toMatchObject({ code: 'invalid_account' })
})

test("the stored index finds an account's records, and a stored erasure discards a late write", async () => {
  vi.useFakeTimers({ toFake: ['Date'], now: 1_799_064_000_000 })
  const store = memoryStore()
  await loadEntries(store, readEntries('accounts'))
  const site = createSite({ name: 'Rooms', origin: 'https://rooms.example', store })
  onTestFinished(() => site.close())
  const { states } = site.browserSessions
  expect((await site.exportAccount('ada')).browserStates).toEqual([{ cart: ['Loft'] }])
  await site.eraseAccount('ada')
  await states.put('ses_late', { account: 'bo', contents: {} }, 60_000)
  expect(await states.getMany(['ses_fixture', 'ses_late'])).toEqual([undefined, undefined])
})
