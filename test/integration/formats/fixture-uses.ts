// What the agents and people of the full run do next, with only what they held when it ended.

import { expect } from 'vitest'
import { approveOperation, confirmOperation, fetchOperation, sendMessage } from '../../operations/requests.ts'
import { submitCredentials, submitOneTimeCode } from '../../sign-in/mediated-support.ts'
import { DEVICE_GRANT } from '../../sign-in/support.ts'
import { getRedirectParams } from '../../support/consent.ts'
import { advanceClock } from '../../support/site.ts'
import { waitUntil } from '../../support/wait.ts'
import {
  approveConsent,
  browse,
  callSearchTool,
  createRedemption,
  expectStatus,
  getAuthorizeUrl,
  readConversationEvents,
  readTranscript,
  requestPublicClientToken,
  VERSIONS,
} from './requests.ts'

export async function useAllRecords(company, held) {
  // Nonces come first, while the store alone tells the strict process which agents it knows.
  // The keys are those of held.json.
  const sharedUses = {
    nonces: useNonces,
    replacedSignIn: useReplacedSignIn,
    invitation: useInvitation,
    unfinishedTurn: useUnfinishedTurn,
    partner: useExternalIssuer,
    policy: usePolicy,
    dismissal: useDisconnectedAgent,
    lateOutcome: useLateOutcome,
  }
  for (const [key, use] of Object.entries(sharedUses)) await use(company, held[key])
  const versionUses = {
    refusals: checkRejections,
    signIns: useSignIns,
    browsers: useBrowserSessions,
    operations: useOperations,
    conversations: useConversations,
    signOuts: useSignOuts,
  }
  for (const [key, use] of Object.entries(versionUses)) {
    for (const version of VERSIONS) await use(company, held[key][version], version)
  }
  // Last, since it moves the clock on.
  await usePublicClient(company, held.keyless)
}

const getAccount = async (request) => (await expectStatus(200, request)).body.user

async function useSignIns(company, held, version) {
  const connected = await company.site.connectedAgents('ada')
  expect(connected).toMatchObject([{ agent: { name: 'Errand', domain: 'errand.agents.example' } }])
  const user = company.user('ada', version, held)
  expect(await getAccount(user.call('/bookings'))).toBe('ada')

  const person = company.person(held.cookies)
  const redeem = (code) => user.token(createRedemption(user, code))
  const poll = ({ device_code }) =>
    user.token({ grant_type: DEVICE_GRANT, device_code, session_id: user.tokens.session_id })
  const ways = [
    () => user.refresh(),
    () => redeem(held.code),
    async () => redeem(await approveConsent(person, getAuthorizeUrl(company, held.pushed))),
    async () => redeem(getRedirectParams(await person.decide({ text: held.consentForm, url: company.main.url })).code),
    () => poll(held.decided),
    () => approveConsent(person, held.undecided.verification_uri_complete).then(() => poll(held.undecided)),
  ]
  for (const getTokens of ways) {
    await expectStatus(200, getTokens())
    expect(await getAccount(user.call('/bookings')), String(getTokens)).toBe('ada')
  }

  const member = company.user('member', version, held.mediated)
  expect((await submitOneTimeCode(member, held.mediated, held.mediated.code)).body.access_token).toBeDefined()
  expect(await getAccount(member.call('/bookings'))).toBe('coded-bo')
}

async function useBrowserSessions(company, { cookie, join }, version) {
  expect(await getAccount(browse(company, cookie, '/bookings'))).toBe('cy')
  expect((await browse(company, cookie, '/cart')).body).toEqual(['Loft'])
  if (!join) return
  const joined = await expectStatus(303, company.user('cy', version).submitJoin(join.code, join.cookie))
  expect(await getAccount(browse(company, joined.cookie, '/bookings'))).toBe('cy')
}

async function useOperations(company, { tokens, offered, cookie }, version) {
  const { kit, site, performed } = company
  const user = company.user('di', version, { tokens })
  const approveRoom = (name) =>
    version === '0.1' ? confirmOperation(user, offered[name]) : approveOperation(user, { name }, offered[name])
  const responses = {}
  for (const name of ['Loft', 'Attic', 'Taken', 'Unsure']) responses[name] = (await approveRoom(name)).body
  expect(performed.splice(0), 'only the one that was still on offer runs').toEqual(['Loft'])

  const unsure = offered.Unsure.operation_id
  expect(await kit.reconcile(site)).toContainEqual(expect.objectContaining({ id: unsure, account: 'di' }))
  await kit.settle(site, unsure, { state: 'succeeded', summary: 'It was booked after all.', data: { room: 'Unsure' } })
  if (version === '1.0') {
    expect(responses).toMatchObject({
      Loft: { room: 'Loft' },
      Attic: { room: 'Attic' },
      Taken: { error: 'room_taken' },
    })
    expect((await approveRoom('Unsure')).body).toEqual({ room: 'Unsure' })
    await expectStatus(200, browse(company, cookie, '/bookings', { form: { room: 'Studio' } }))
    expect(performed.splice(0), 'the approval that waited for the browser').toEqual(['Studio'])
    return
  }
  const states = await Promise.all(
    Object.values(offered).map(async (each) => (await fetchOperation(user, each)).body.state),
  )
  expect(states).toEqual(['succeeded', 'succeeded', 'failed', 'succeeded', 'cancelled', 'expired'])
  expect(responses.Attic).toMatchObject({ terms: { room: 'Attic' }, result: { summary: 'Booked the Attic' } })
  const again = await user.call('/bookings', { json: { room: 'Porch' } })
  expect(again.body.operation).toMatchObject({ state: 'proposed', revision: 1 })
}

async function useConversations(company, { tokens, talk, waiting, joined, proposal }, version) {
  const { desk, performed } = company
  const user = company.user('eve', version, { tokens })
  const retried = await sendMessage(user, undefined, { text: 'Hello', context: { locale: 'en-IE' } }, 'first-request')
  expect(retried.body.conversation_id).toBe(talk)
  await expectStatus(202, sendMessage(user, talk, { text: 'Again' }))
  const texts = await readTranscript(company, user, talk)
  expect(texts).toEqual(expect.arrayContaining(['Hello', 'You said Hello in en-IE', 'You said Again in en-IE']))

  await (version === '0.1'
    ? confirmOperation(user, proposal)
    : sendMessage(user, talk, { text: 'Yes', operations: { approval: proposal } }))
  await waitUntil(() => expect(performed).toEqual(['Barn']))
  performed.pop()

  expect(await desk.waiting()).toContainEqual(expect.objectContaining({ id: waiting }))
  expect(await desk.joined()).toContainEqual(expect.objectContaining({ id: joined }))
  await desk.reply(joined, 'Still Sam.')
  expect((await readTranscript(company, user, joined)).slice(-2)).toEqual(['Sam here.', 'Still Sam.'])
  await expectStatus(201, sendMessage(user, undefined, { text: 'Something else' }))
}

async function useSignOuts(company, held, version) {
  const user = company.user('fay', version, held)
  await expectStatus(401, user.call('/bookings'))
  await expectStatus(400, user.refresh())
  expect((await company.person(held.intruder).visit(`${company.main.url}/poppy/agents`)).text).toBe('Who are you?')
}

async function checkRejections(company, { tokens, eager, jti }, version) {
  const user = company.user('ivy', version, { tokens })
  expect((await user.call('/rooms', { proof: { claims: { jti } } })).body.error_description).toMatch(/used before/)
  await expectStatus(429, company.user('jo', version, { tokens: eager }).call('/rooms'))
}

async function usePublicClient(company, { tokens, replaced }) {
  const user = company.user('kim', '1.0', { of: 'desk' })
  const refresh = (refresh_token) =>
    requestPublicClientToken(company, user, { grant_type: 'refresh_token', refresh_token })
  await expectStatus(200, callSearchTool(company, tokens.access_token))
  await expectStatus(200, refresh(replaced))
  const { body } = await expectStatus(200, refresh(tokens.refresh_token))
  advanceClock(61)
  await expectStatus(400, refresh(replaced))
  await expectStatus(401, callSearchTool(company, body.access_token))
}

async function useReplacedSignIn(company, { cookie }) {
  expect(await getAccount(browse(company, cookie, '/bookings'))).toBe('lou')
}

async function useInvitation(company, { acceptance, child }) {
  const user = company.user('max', '1.0')
  const { body } = await user.call('/poppy/conversations', { json: { id: 'accept-again', ...acceptance } })
  expect([body.conversation_id, await readTranscript(company, user, child)]).toEqual([child, ['Welcome.']])
}

async function useUnfinishedTurn(company, { id, cursor }) {
  await waitUntil(async () => expect((await company.desk.get(id)).working).toBe(false))
  expect(company.thinking, 'this process took the turn over').toEqual([2])
  const { body } = await readConversationEvents(company.user('ned', '1.0'), id, `?cursor=${cursor}&wait=25`)
  expect(body).toMatchObject({ working: false, events: [] })
}

async function useNonces(company, { nonce }) {
  const start = (of) =>
    company.user('oz', '0.1', { of, at: company.strict }).start({}, { proof: { claims: { nonce } } })
  await expectStatus(429, start('stranger'))
  await expectStatus(200, start('errand'))
}

async function useExternalIssuer(company, { seen, unseen }) {
  const call = (tokens) => company.user('pat', '1.0', { at: company.partner, tokens }).call('/bookings')
  expect(await company.partner.site.connectedAgents('pat')).toHaveLength(1)
  expect(await getAccount(call(seen))).toBe('pat')
  expect((await call(unseen)).body.error_description).toMatch(/revoked/)
}

async function usePolicy(company, { blocked, revoked }) {
  const ray = company.user('ray', '0.1', { of: 'blocked', tokens: blocked })
  const sue = company.user('sue', '0.1', { of: 'revoked', tokens: revoked })
  expect((await ray.call('/bookings')).body.error_description).toMatch(/blocked/)
  expect((await sue.call('/bookings')).body.error_description).toMatch(/revoked/)
  await company.site.agents.unblock('blocked.agents.example')
  expect(await getAccount(ray.call('/bookings'))).toBe('ray')
  expect(await company.site.agents.list()).toMatchObject({
    vetted: ['vetted.agents.example'],
    registered: [{ client_id: company.agent('own').id }],
  })
}

async function useDisconnectedAgent(company) {
  expect((await submitCredentials(company.user('tam', '1.0'), 'plain-tam')).body.error).toBe('code_required')
}

async function useLateOutcome(company, { tokens, id }) {
  await company.kit.reconcile(company.site)
  const texts = await readTranscript(company, company.user('uma', '1.0', { tokens }), id)
  expect(texts.filter((text) => text.includes('It was booked late.'))).toHaveLength(1)
}
