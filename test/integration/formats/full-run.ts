// Every flow of the kit, once. Each part returns what its agents and people are left holding, under names that the
// fixture's test knows them by.

import { expect } from 'vitest'
import {
  approveOperation,
  cancelOperation,
  confirmOperation,
  createApproval,
  createToolCaller,
  fetchOperation,
  getOperationRef,
  postToEndpoint,
  proposeOperation,
  sendMessage,
  toApprovalHeaders,
} from '../../operations/requests.ts'
import { submitCredentials, submitOneTimeCode, submitPassword } from '../../sign-in/mediated-support.ts'
import { postAsAgent, startDeviceSignIn } from '../../sign-in/support.ts'
import { advanceClock, send } from '../../support/site.ts'
import { waitUntil } from '../../support/wait.ts'
import { LIMIT, ORIGIN } from './full-site.ts'
import {
  approveConsent,
  browse,
  callSearchTool,
  createAuthorization,
  createPartnerToken,
  createRedemption,
  expectStatus,
  getAuthorizeUrl,
  readConversationEvents,
  readTranscript,
  requestPublicClientToken,
  VERSIONS,
} from './requests.ts'

/** Stops the clock, and returns only JSON. */
export async function runAllFlows(company) {
  advanceClock(0)
  const held = {}
  // Operations come first, since they move the clock on.
  const versionFlows = {
    operations: runOperations,
    signIns: runSignIns,
    browsers: runBrowserJoins,
    conversations: runConversations,
    signOuts: runSignOuts,
    refusals: runRejections,
  }
  for (const [key, runFlow] of Object.entries(versionFlows)) {
    held[key] = {}
    for (const version of VERSIONS) held[key][version] = await runFlow(company, version)
  }
  const sharedFlows = {
    keyless: runPublicClient,
    replacedSignIn: runReplacedSignIn,
    invitation: runInvitation,
    unfinishedTurn: runUnfinishedTurn,
    nonces: runNonces,
    partner: runExternalIssuer,
    policy: runPolicyChanges,
    dismissal: runAgentDisconnect,
    lateOutcome: runLateOutcome,
  }
  for (const [key, runFlow] of Object.entries(sharedFlows)) {
    held[key] = await runFlow(company)
  }
  return held
}

async function startSession(company, name, version, options?) {
  const user = company.user(name, version, options)
  if (version === '0.1') await expectStatus(200, user.start())
  return user
}

async function signIn(company, user, account) {
  const code = await approveConsent(
    company.person(`who=${account}`),
    getAuthorizeUrl(company, createAuthorization(user)),
  )
  await expectStatus(200, user.token(createRedemption(user, code)))
  return code
}

/** A user who has signed in to the account of the same name. */
export async function createSignedInUser(company, name, version, options?) {
  const user = await startSession(company, name, version, options)
  await signIn(company, user, name)
  return user
}

async function runSignIns(company, version) {
  const { main } = company
  const person = company.person('who=ada')
  const user = await startSession(company, 'ada', version)
  const createLink = () => getAuthorizeUrl(company, createAuthorization(user))
  async function push() {
    const { body } = await expectStatus(201, postAsAgent(user, main, 'par', createAuthorization(user)))
    return { client_id: user.agent.id, request_uri: body.request_uri }
  }

  await expectStatus(303, person.decide(await person.visit(createLink()), { decision: 'deny' }))
  await expectStatus(
    200,
    user.token(createRedemption(user, await approveConsent(person, getAuthorizeUrl(company, await push())))),
  )
  const device = await startDeviceSignIn(user, main)
  const polls = [await device.poll(), await device.poll()]
  expect(polls.map(({ body }) => body.error)).toEqual(['authorization_pending', 'slow_down'])
  await approveConsent(person, device.link)
  await expectStatus(200, device.poll())

  const member = await startSession(company, 'member', version)
  await submitPassword(member, 'coded-bo', 'the wrong horse & è')
  const asked = await submitCredentials(member, 'coded-bo')
  await submitOneTimeCode(member, asked, 'a wrong one-time code')
  expect((await submitOneTimeCode(member, asked, company.getSentCode('coded-bo'))).body.access_token).toBeDefined()
  const awaited = await submitCredentials(member, 'coded-bo')

  await expectStatus(200, user.refresh())
  const [undecided, decided] = [await startDeviceSignIn(user, main), await startDeviceSignIn(user, main)]
  await approveConsent(person, decided.link)
  const consent = await expectStatus(200, person.visit(createLink()))
  return {
    tokens: user.tokens,
    code: await approveConsent(person, createLink()),
    pushed: await push(),
    consentForm: /<form.*<\/form>/s.exec(consent.text)[0],
    cookies: person.kitCookies(),
    undecided: undecided.body,
    decided: decided.body,
    mediated: { tokens: member.tokens, body: awaited.body, code: company.getSentCode('coded-bo') },
  }
}

async function runBrowserJoins(company, version) {
  const user = await createSignedInUser(company, 'cy', version)
  const { cookie } = await expectStatus(303, user.join())
  await expectStatus(200, browse(company, cookie, '/cart?add=Loft'))
  if (version === '0.1') return { cookie }
  const page = await user.openJoinPage()
  await expectStatus(204, user.authorizeJoin(page.code))
  return { cookie, join: { code: page.code, cookie: page.cookie } }
}

async function runOperations(company, version) {
  const user = await createSignedInUser(company, 'di', version, { dpop: false })
  const offered = {}
  for (const name of ['Loft', 'Attic', 'Taken', 'Unsure', 'Cellar', 'Brief']) {
    offered[name] = await proposeOperation(user, { name })
  }
  for (const name of ['Attic', 'Taken', 'Unsure']) {
    await (version === '0.1' ? confirmOperation(user, offered[name]) : approveOperation(user, { name }, offered[name]))
    expect(company.performed.pop()).toBe(name)
  }
  const callTool = await createToolCaller(user, ORIGIN)
  expect(JSON.stringify(await callTool('book', { name: 'Porch' }))).toContain('Book the Porch')
  if (version === '0.1') {
    await expectStatus(200, cancelOperation(user, offered.Cellar))
    advanceClock(6)

    expect((await fetchOperation(user, offered.Brief)).body.state).toBe('expired')
    return { tokens: user.tokens, offered }
  }
  const { cookie } = await user.join()
  const ref = getOperationRef(await browse(company, cookie, '/bookings', { form: { room: 'Studio' } }))
  await expectStatus(
    204,
    postToEndpoint(user, ref, toApprovalHeaders((await postToEndpoint(user, ref)).body.operation)),
  )
  return { tokens: user.tokens, offered, cookie }
}

const open = async (user, content, requestId?) =>
  (await expectStatus(201, sendMessage(user, undefined, content, requestId))).body.conversation_id

async function runConversations(company, version) {
  const { desk } = company
  const user = await createSignedInUser(company, 'eve', version)
  const talk = await open(user, { text: 'Hello', context: { locale: 'en-IE' } }, 'first-request')
  await readTranscript(company, user, talk)
  await expectStatus(202, sendMessage(user, talk, { data: { room: 'Barn' } }))
  await readTranscript(company, user, talk)
  const { message } = (await readConversationEvents(user, talk)).body.events.findLast((event) => event.message)

  const [waiting, joined] = [await open(user, { text: 'Anyone?' }), await open(user, { text: 'Help' })]
  for (const id of [waiting, joined]) {
    await readTranscript(company, user, id)
    const json = version === '0.1' ? {} : { id: `handoff-${id}` }
    await expectStatus(202, user.call(`/poppy/conversations/${id}/handoff`, { json }))
  }
  await desk.join(joined, { id: 'sam', name: 'Sam' })
  await desk.reply(joined, 'Sam here.')
  const proposal = createApproval(message.operation ?? message.extensions.operations.operation)
  return { tokens: user.tokens, talk, waiting, joined, proposal }
}

async function runSignOuts(company, version) {
  const [leaver, dropped] = [
    await createSignedInUser(company, 'fay', version),
    await createSignedInUser(company, 'gil', version),
  ]
  await expectStatus(200, leaver.revoke())
  const intruder = company.person('who=gil')
  await expectStatus(200, intruder.visit(`${ORIGIN}/poppy/agents`))
  await company.site.disconnect('gil')
  // A login in the same millisecond would count as an earlier one.
  advanceClock(0.001)
  const reuser = await startSession(company, 'hal', version)
  await expectStatus(400, reuser.token(createRedemption(reuser, await signIn(company, reuser, 'hal'))))
  for (const user of [leaver, dropped, reuser]) {
    await expectStatus(401, user.call('/bookings'))
    await expectStatus(400, user.refresh())
  }
  return { tokens: leaver.tokens, intruder: intruder.kitCookies() }
}

/** Among them, secrets that are sent where they do not belong. */
async function runRejections(company, version) {
  const { main } = company
  const user = await createSignedInUser(company, 'ivy', version)
  const { access_token, refresh_token } = user.tokens
  const used = user.createAuthHeaders('GET', `${ORIGIN}/rooms`)
  await expectStatus(200, send(`${main.url}/rooms?access_token=${access_token}`, { headers: used }))
  const attempts = [
    () => send(`${main.url}/rooms`, { headers: used }),
    () => user.call(`/password?access_token=${access_token}`),
    () => user.call('/rooms', { scheme: 'Bearer' }),
    () => user.call('/rooms', { token: refresh_token }),
    () => user.call('/rooms', { token: `${access_token}x` }),
    () => user.call('/rooms', { proof: { claims: { htu: `${ORIGIN}/elsewhere?token=${access_token}` } } }),
    () => user.call('/rooms', { headers: { dpop: refresh_token } }),
    () => user.call('/rooms', { headers: { 'poppy-session': refresh_token, 'poppy-version': '1.0' } }),
    () => user.call('/poppy/conversations', { json: { message: refresh_token } }),
    () => user.call('/poppy/agents'),
    () => callSearchTool(company, access_token),
    () => user.refresh({ refresh_token: access_token }),
    () => user.refresh({ grant_type: refresh_token }),
    () => user.refresh({ resource: refresh_token }),
    () => user.refresh({}, { client: { claims: { aud: 'https://other.example' } } }),
    () => user.token(createRedemption(user, refresh_token)),
    () => send(`${main.url}/poppy/token?refresh_token=${refresh_token}`),
    () => send(`${main.url}/poppy/browser`, { form: { assertion: refresh_token } }),
    () => send(`${main.url}/poppy/join`, { form: { code: refresh_token } }),
    () => send(`${main.url}/poppy/login/callback?code=${refresh_token}&state=x`),
  ]
  for (const attempt of attempts) expect((await attempt()).status, String(attempt)).toBeGreaterThanOrEqual(400)

  const eager = await startSession(company, 'jo', version)
  const responses = await Promise.all(Array.from({ length: LIMIT + 1 }, () => eager.call('/rooms')))
  expect(responses.filter(({ status }) => status === 429)).toHaveLength(1)
  return { tokens: user.tokens, eager: eager.tokens, jti: await usedJti(user) }
}

async function usedJti(user) {
  const jti = `used-once-by-${user.sub}`
  await expectStatus(200, user.call('/rooms', { proof: { claims: { jti } } }))
  return jti
}

async function runPublicClient(company) {
  const user = company.user('kim', '1.0', { of: 'desk' })
  const code = await approveConsent(company.person('who=kim'), getAuthorizeUrl(company, createAuthorization(user)))
  const { body: first } = await expectStatus(200, requestPublicClientToken(company, user, createRedemption(user, code)))
  const form = { grant_type: 'refresh_token', refresh_token: first.refresh_token }
  const { body: tokens } = await expectStatus(200, requestPublicClientToken(company, user, form))
  await expectStatus(200, callSearchTool(company, tokens.access_token))
  return { tokens, replaced: first.refresh_token }
}

/** A browser that rests on a sign-in which its agent has since given up for a newer one. */
async function runReplacedSignIn(company) {
  const user = await createSignedInUser(company, 'lou', '1.0')
  const [{ cookie }, { refresh_token }] = [await user.join(), user.tokens]
  await signIn(company, user, 'lou')
  await expectStatus(200, user.revoke(refresh_token))
  return { cookie }
}

async function runInvitation(company) {
  const user = company.user('max', '1.0')
  const parent = await open(user, { text: 'Invite me' })
  await readTranscript(company, user, parent)
  const { id } = (await readConversationEvents(user, parent)).body.events.find(({ type }) => type === 'user_requested')
  const acceptance = { parent_conversation_id: parent, user_requested_event_id: id }
  const { body } = await expectStatus(201, user.call('/poppy/conversations', { json: { id: 'accept', ...acceptance } }))
  await readTranscript(company, user, body.conversation_id)
  return { acceptance, child: body.conversation_id }
}

async function runUnfinishedTurn(company) {
  const user = company.user('ned', '1.0')
  const id = await open(user, { text: 'Think' })
  await waitUntil(() => expect(company.thinking).toEqual([1]))
  const { body } = await readConversationEvents(user, id)
  expect(body.working).toBe(true)
  return { id, cursor: body.cursor }
}

async function runNonces(company) {
  const user = company.user('oz', '0.1', { at: company.strict })
  const nonce = (await expectStatus(400, user.start())).headers.get('dpop-nonce')
  await expectStatus(200, user.start({}, { proof: { claims: { nonce } } }))
  return { nonce }
}

async function runExternalIssuer(company) {
  const user = company.user('pat', '1.0', { at: company.partner })
  const [seen, unseen] = [createPartnerToken(user, 'pat'), createPartnerToken(user, 'quin')]
  await expectStatus(200, Object.assign(user, { tokens: seen }).call('/bookings'))
  await company.partner.site.disconnect('quin')
  return { seen, unseen }
}

async function runPolicyChanges(company) {
  const { site, agent } = company
  const [blocked, revoked] = [
    await createSignedInUser(company, 'ray', '0.1', { of: 'blocked' }),
    await createSignedInUser(company, 'sue', '0.1', { of: 'revoked' }),
  ]
  await site.agents.block('blocked.agents.example')
  await site.revokeAgent(revoked.agent.id)
  await site.agents.unblock(revoked.agent.id)
  for (const user of [blocked, revoked]) await expectStatus(401, user.call('/bookings'))
  await site.agents.vet('vetted.agents.example')
  await site.agents.register({ ...agent('own').metadata, jwks_uri: undefined, jwks: agent('own').jwks })
  return { blocked: blocked.tokens, revoked: revoked.tokens }
}

async function runAgentDisconnect(company) {
  const user = company.user('tam', '1.0')
  await expectStatus(200, submitCredentials(user, 'plain-tam'))
  await company.site.disconnect('plain-tam', user.agent.id)
  return {}
}

/** An action that ends after its conversation's turn has, and is told there. */
async function runLateOutcome(company) {
  const { site, kit } = company
  const user = await createSignedInUser(company, 'uma', '1.0')
  const id = await open(user, { data: { room: 'Unsure' } })
  await readTranscript(company, user, id)
  const { message } = (await readConversationEvents(user, id)).body.events.findLast((event) => event.message)
  const approval = createApproval(message.extensions.operations.operation)
  await expectStatus(202, sendMessage(user, id, { text: 'Yes', operations: { approval } }))
  await readTranscript(company, user, id)
  await kit.settle(site, approval.operation_id, { state: 'succeeded', summary: 'It was booked late.' })
  const started = site.storage.key('operations-started', 'all')
  await waitUntil(async () => expect(await site.storage.list(started, 99)).not.toContain(approval.operation_id))
  // As a crash just after the telling would have left it.
  await site.storage.write([{ index: started, member: approval.operation_id, ttlMs: 3_600_000 }])
  return { tokens: user.tokens, id }
}
