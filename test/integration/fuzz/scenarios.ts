// One valid request for each function of each endpoint, with its expected status and its setup.
import { randomUUID } from 'node:crypto'
import { ACCEPT, createToolCall, INITIALIZE } from '../../mcp/server.ts'
import { ALL_SCOPES, DECLARES_V1, getOperationRef, sendMessage, toApprovalHeaders } from '../../operations/requests.ts'
import { MEDIATED_GRANT } from '../../sign-in/mediated-support.ts'
import { DEVICE_GRANT, postAsAgent } from '../../sign-in/support.ts'
import { createDirectRequest, createUserBrowser, getRedirectParams, parseForm } from '../../support/consent.ts'
import { hash } from '../../support/jws.ts'
import { send } from '../../support/site.ts'
import { createDpopProof, createUserV1, createUserV01, JWT_BEARER } from '../../support/wire-agent.ts'

const FORM = { 'content-type': 'application/x-www-form-urlencoded' }
const JSON_TYPE = { 'content-type': 'application/json' }
const VERIFIER = 'v'.repeat(43)
const scope = 'poppy:read'
const parseCookies = (...pairs) => Object.fromEntries(pairs.map((pair) => pair.split('=')))

/** Creates the scenarios for a new user. Each is `[expectedStatus, createRequest]`. */
export function createScenarios(testSite, agent, version) {
  const { urls } = testSite.site
  const isDraft = version === '0.1'
  const user = isDraft
    ? createUserV01(agent, testSite)
    : createUserV1(agent, testSite, { dpop: true, extensions: DECLARES_V1 })
  const account = randomUUID()
  const userBrowser = createUserBrowser(`login=${account}`)
  const signIn = () => user.signIn(account, isDraft ? ALL_SCOPES.slice(0, 2) : ALL_SCOPES)
  const direct = createDirectRequest(user, testSite, { code_challenge: hash(VERIFIER) })

  const request = (path, { form, json, headers, ...rest } = {}) => ({
    method: form || json ? 'POST' : 'GET',
    path,
    query: {},
    headers: { ...(form && FORM), ...(json && JSON_TYPE), ...headers },
    form,
    json,
    ...rest,
  })
  const createClientRequest = (name, form, headers?) =>
    request(`/poppy/${name}`, { form: { ...agent.clientAuth(urls.issuer), ...form }, headers })
  const token = (form) =>
    createClientRequest(
      'token',
      { session_id: user.tokens?.session_id, ...form },
      { dpop: createDpopProof(user.dpopKey, 'POST', user.tokenUrl) },
    )
  function call(path, { credentials, ...parts } = {}) {
    const signed = user.createAuthHeaders(parts.json ? 'POST' : 'GET', urls.publicUrl(path), credentials)
    const headers = Object.fromEntries(Object.entries({ ...signed, ...parts.headers }).filter(([, value]) => value))
    return request(path, { ...parts, headers })
  }
  const createBrowserRequest = (path, parts?) =>
    request(path, { cookies: Object.fromEntries(userBrowser.jar), headers: { accept: 'text/html' }, ...parts })
  const after = (before, createRequest) => async () => createRequest(await before())

  // A link accepts one decision, so each scenario needs its own.
  const createLink = () => createDirectRequest(user, testSite, { code_challenge: hash(VERIFIER) }).url
  const openConsent = () => userBrowser.open(createLink())
  const getRequestId = ({ url }) => new URL(url).searchParams.get('request')
  const getFormFields = (page) => Object.fromEntries(parseForm(page.text).fields)
  const started = (then) => after(user.start, then)
  const beginDevice = started(async () => (await postAsAgent(user, testSite, 'device/code', { scope })).body)
  const allow = async (link) => userBrowser.decide(await userBrowser.open(link))
  const startConversation = after(
    signIn,
    async () => (await sendMessage(user, undefined, { text: 'Hi' })).body.conversation_id,
  )
  const propose = after(signIn, async () => (await user.call('/bookings', { json: { room: 'loft' } })).body.operation)
  const content = { text: 'Hi', data: { room: 'loft' }, context: { page: '/' } }
  const messageBody = isDraft
    ? { message: { id: randomUUID(), sender: 'agent', ...content } }
    : { id: randomUUID(), message: { author: { type: 'agent' }, ...content } }
  const createMcpRequest = (json) => async () => {
    user.dpop = isDraft
    await signIn()
    await user.refresh({ resource: urls.publicUrl('/mcp') }, { proof: false })
    return call('/mcp', { json, headers: ACCEPT })
  }
  const documents = [
    ...['poppy.json', 'oauth-authorization-server', 'oauth-protected-resource', 'oauth-protected-resource/mcp'].map(
      (name) => `/.well-known/${name}`,
    ),
    '/poppy/poppy-1.0.json',
    ...testSite.site.registry
      .getMetadata(urls.origin)
      [version].apis.filter(({ type }) => type === 'openapi')
      .map(({ url }) => new URL(url).pathname),
  ]

  const shared = {
    document: [200, (choice) => request(documents[choice % documents.length])],
    'guarded route': [200, after(signIn, () => call('/bookings'))],
    'described route': [200, after(signIn, () => call('/api/bookings'))],
    'joined browser': [
      200,
      after(
        after(signIn, () => user.join()),
        ({ cookie }) => request('/bookings', { cookies: parseCookies(cookie, 'login=bea') }),
      ),
    ],
    refresh: [
      200,
      after(signIn, () => token({ grant_type: 'refresh_token', refresh_token: user.tokens.refresh_token, scope })),
    ],
    revoke: [200, after(signIn, () => createClientRequest('revoke', { token: user.tokens.refresh_token }))],
    push: [201, () => createClientRequest('par', direct.params)],
    authorize: [303, () => createBrowserRequest('/poppy/authorize', { query: direct.params })],
    'authorize, pushed': [
      303,
      after(
        () => postAsAgent(user, testSite, 'par', direct.params),
        ({ body: { request_uri } }) =>
          createBrowserRequest('/poppy/authorize', { query: { client_id: agent.id, request_uri } }),
      ),
    ],
    'consent page': [
      200,
      after(openConsent, (page) => createBrowserRequest('/poppy/consent', { query: { request: getRequestId(page) } })),
    ],
    consent: [
      303,
      after(openConsent, (page) =>
        createBrowserRequest('/poppy/consent', { form: { ...getFormFields(page), decision: 'allow' } }),
      ),
    ],
    code: [
      200,
      after(
        started(() => allow(createLink())),
        (response) =>
          token({
            grant_type: 'authorization_code',
            code: getRedirectParams(response).code,
            code_verifier: VERIFIER,
            redirect_uri: agent.redirectUri,
          }),
      ),
    ],
    'device code': [200, () => createClientRequest('device/code', { scope })],
    'device page': [
      testSite.hasCustomConsent ? 303 : 200,
      after(beginDevice, ({ user_code }) => createBrowserRequest('/poppy/device', { query: { user_code } })),
    ],
    'agents page': [200, after(signIn, () => createBrowserRequest('/poppy/agents'))],
    disconnect: [
      303,
      after(
        after(signIn, () => userBrowser.open(`${testSite.url}/poppy/agents`)),
        (page) => createBrowserRequest('/poppy/agents', { form: { agent: agent.id, ...getFormFields(page) } }),
      ),
    ],
    resume: [
      303,
      () => createBrowserRequest('/rooms', { cookies: { login: account, '__Host-poppy_resume': '/poppy/agents' } }),
    ],
    'MCP initialize': [200, createMcpRequest(INITIALIZE)],
    'MCP call': [200, createMcpRequest(createToolCall('bookings'))],
    proposal: [isDraft ? 202 : 403, after(signIn, () => call('/bookings', { json: { room: 'loft' } }))],
    conversation: [201, after(signIn, () => call('/poppy/conversations', { json: messageBody }))],
    message: [
      202,
      after(startConversation, (id) => call(`/poppy/conversations/${id}/messages`, { json: messageBody })),
    ],
    events: [
      200,
      after(startConversation, (id) => call(`/poppy/conversations/${id}/events`, { query: { wait: '0' } })),
    ],
    handoff: [
      202,
      after(startConversation, (id) => call(`/poppy/conversations/${id}/handoff`, { json: { id: randomUUID() } })),
    ],
    close: [
      isDraft ? 200 : 202,
      after(startConversation, (id) => call(`/poppy/conversations/${id}/close`, { json: { id: randomUUID() } })),
    ],
  }

  const getJson = async (path) => (await userBrowser.send(testSite.url + path)).body
  const consentInJson = after(openConsent, (page) => getJson(`/poppy/api/consent?request=${getRequestId(page)}`))
  const consentScenarios = testSite.hasCustomConsent
    ? {
        'JSON consent page': [
          200,
          after(beginDevice, ({ user_code }) => createBrowserRequest('/poppy/api/consent', { query: { user_code } })),
        ],
        'JSON consent': [
          200,
          after(consentInJson, ({ request, token }) =>
            createBrowserRequest('/poppy/api/consent', { json: { request, token, scopes: [scope] } }),
          ),
        ],
        'JSON disconnect': [
          204,
          after(
            after(signIn, () => getJson('/poppy/api/agents')),
            ({ token }) => createBrowserRequest('/poppy/api/agents', { json: { agent: agent.id, token } }),
          ),
        ],
      }
    : {
        poll: [
          200,
          after(beginDevice, async ({ device_code, verification_uri_complete: link }) => {
            await allow(user.local(link))
            return token({ grant_type: DEVICE_GRANT, device_code })
          }),
        ],
      }

  const credentials = { member: `coded-${account}`, password: 'right' }
  const draft = {
    Session: [200, () => token({ grant_type: JWT_BEARER, assertion: user.assertion() })],
    browser: [303, started(() => request('/poppy/browser', { form: { assertion: user.browserAssertion() } }))],
    mediated: [200, started(() => call('/poppy/mediated', { json: { scope, credentials } }))],
    'one-time code': [
      200,
      after(
        started(() => user.call('/poppy/mediated', { json: { scope, credentials } })),
        ({ body }) => call(`/poppy/mediated/${body.sign_in_id}`, { json: { code: 'wrong' } }),
      ),
    ],
    operation: [200, after(propose, ({ operation_id }) => call(`/poppy/operations/${operation_id}`))],
    confirm: [
      200,
      after(propose, ({ operation_id, revision }) =>
        call(`/poppy/operations/${operation_id}/confirm`, { json: { revision, approved_by: 'user' } }),
      ),
    ],
    cancel: [200, after(propose, ({ operation_id }) => call(`/poppy/operations/${operation_id}/cancel`, { json: {} }))],
    'operation page': [
      200,
      after(propose, async ({ operation_id }) =>
        request(`/poppy/operation/${operation_id}`, { cookies: parseCookies((await user.join()).cookie) }),
      ),
    ],
  }
  const submitInBrowser = after(
    after(signIn, () => user.join()),
    ({ cookie }) => send(`${testSite.url}/bookings`, { form: { room: 'loft' }, headers: { cookie } }),
  )
  const v1 = {
    'signed out': [200, () => call('/rooms')],
    'join page': [200, () => request('/poppy/join')],
    'join authorization': [
      204,
      after(
        () => user.openJoinPage(),
        ({ code }) => call('/poppy/join/authorize', { json: { code } }),
      ),
    ],
    join: [
      303,
      after(
        () => user.openJoinPage(),
        async ({ code, cookie }) => {
          await user.authorizeJoin(code)
          return request('/poppy/join', { form: { code }, cookies: parseCookies(cookie) })
        },
      ),
    ],
    mediated: [200, () => token({ grant_type: MEDIATED_GRANT, scope, ...credentials, member: account })],
    tasks: [200, () => call('/poppy/tasks')],
    feedback: [202, () => call('/poppy/feedback', { json: { task: 'Book', description: 'It was full' } })],
    approval: [
      200,
      after(propose, (operation) =>
        call('/bookings', { json: { room: 'loft' }, headers: toApprovalHeaders(operation) }),
      ),
    ],
    reference: [
      403,
      after(submitInBrowser, (response) => call('/poppy/operations', { json: { ref: getOperationRef(response) } })),
    ],
  }
  return { user, scenarios: { ...shared, ...consentScenarios, ...(isDraft ? draft : v1) } }
}
