// Everything else that an agent or its user does, through both frameworks and each store, at the usual size and at ten times that.
import { signInDirect } from '../../test/support/consent.ts'
import { createKey } from '../../test/support/jws.ts'
import { hasRedis, startRedis } from '../../test/support/redis.ts'
import { createDpopProof, JWT_BEARER, startAgentHost } from '../../test/support/wire-agent.ts'
import { rawRequest } from './harness/load.ts'
import { createPresignedWorkload, measure } from './harness/measure.ts'
import { startServer } from './harness/server.ts'
import { formatInteger, printTable } from './harness/table.ts'
import { createLargeDocument } from './large-document.ts'
import {
  createCallRequest,
  createRefreshRequest,
  createSignedInUsers,
  createUsers,
  getSiteView,
  roundRobin,
} from './users.ts'

const EVERY_SCOPE = ['poppy:read', 'poppy:write', 'poppy:browser-sign-in']
const text = (length) => 'x'.repeat(length)
const MANY_COOKIES = Array.from({ length: 40 }, (_, n) => `c${n}=${text(95)}`).join('; ')
const TWENTY_SCOPES = { moreScopes: 18 }

/** A workload of several requests, each depending on the previous one. `flow(user)` returns the last response. */
function createSequentialWorkload(server, users, status, flow) {
  const prepare = (count) => async () => {
    const latencies = []
    let left = count
    async function work(user) {
      while (left-- > 0) {
        const started = performance.now()
        const response = await flow(user)
        if (response.status !== status) throw new Error(`Not ${status}: ${response.status} ${response.text}`)
        latencies.push(performance.now() - started)
      }
    }
    await Promise.all(users.slice(0, 20).map(work))
    return latencies
  }
  return { server, prepare, share: 0.15 }
}

function createFlows(server, { addAgent }, serverWith) {
  const agents = [addAgent()]
  const repeat = (path, headers, at = server) =>
    createPresignedWorkload(at, (count) => Array(count).fill(rawRequest(at.url + path, { headers })))
  const calls = (users, path, options, at = server) =>
    createPresignedWorkload(
      at,
      roundRobin(users, (user) => createCallRequest(user, at.url + path, options)),
    )

  function sessionStart(alg, sub) {
    const start = ({ agent, tokenUrl, assertion, dpopKey }) =>
      rawRequest(tokenUrl, {
        form: { grant_type: JWT_BEARER, assertion: assertion(), ...agent.clientAuth(tokenUrl) },
        headers: { dpop: createDpopProof(dpopKey, 'POST', tokenUrl) },
      })
    const users = createUsers(server, [addAgent({ alg })], '0.1')
    for (const user of users) user.sub += sub ?? ''
    return {
      ...createPresignedWorkload(server, roundRobin(users, start)),
      share: alg === 'RS256' ? 0.3 : 1,
    }
  }
  function consent(at, scope) {
    return createSequentialWorkload(at, createUsers(at, agents, 'Bearer'), 200, (user) =>
      signInDirect(user, getSiteView(at), { scope, account: `a${Math.random()}` }),
    )
  }
  async function join(headers) {
    const users = await createSignedInUsers(server, agents, 'Bearer', { scopes: EVERY_SCOPE })
    return createSequentialWorkload(server, users, 303, (user) => user.join({ headers }))
  }
  async function cookiePage(otherCookies) {
    const users = await createSignedInUsers(server, agents, 'Bearer', { count: 100, scopes: EVERY_SCOPE })
    const cookies = await Promise.all(users.map(async (user) => `${otherCookies}; ${(await user.join()).cookie}`))
    return createPresignedWorkload(
      server,
      roundRobin(cookies, (cookie) => rawRequest(`${server.url}/bookings`, { headers: { cookie } })),
    )
  }
  async function described(api) {
    const other = await serverWith({ api })
    return calls(await createSignedInUsers(other, agents, '0.1'), createLargeDocument().path, {}, other)
  }
  async function toolCall(length) {
    const users = await createSignedInUsers(server, agents, 'Bearer', { resource: `${server.url}/mcp` })
    const params = { name: 'list_bookings', arguments: { note: text(length) } }
    return calls(users, '/mcp', { json: { jsonrpc: '2.0', id: 1, method: 'tools/call', params } })
  }
  async function approval(length) {
    const users = await createSignedInUsers(server, agents, 'Bearer', { count: 20, scopes: EVERY_SCOPE })
    let bookings = 0
    return createSequentialWorkload(server, users, 200, async (user) => {
      const json = { number: bookings++, note: text(length) }
      const headers = { 'poppy-extensions': '"operations";v="3"' }
      const { operation_id, revision } = (await user.call('/bookings', { json, headers })).body.operation
      const approved = `operation_id="${operation_id}", revision="${revision}", approver="user"`
      return user.call('/bookings', { json, headers: { ...headers, 'poppy-approval': approved } })
    })
  }
  async function connectedAgents(count) {
    const signIn = () => ({ clientId: addAgent().id, version: '1.0', account: `has${count}`, scopes: ['poppy:read'] })
    await server.ask('signIn', Array.from({ length: count }, signIn))
    return { ...repeat('/poppy/agents', { cookie: `login=has${count}` }), share: 0.3 }
  }

  return {
    'Discovery: 2 scopes': () => repeat('/.well-known/poppy.json'),
    'Discovery: 20 scopes': async () => repeat('/.well-known/poppy.json', {}, await serverWith(TWENTY_SCOPES)),
    'Session start: three ES256 checks': () => sessionStart('ES256'),
    'Session start: a User ID of 256 characters': () => sessionStart('ES256', text(220)),
    'Session start: an agent with an RSA key': () => sessionStart('RS256'),
    async Refresh() {
      const users = await createSignedInUsers(server, agents, '0.1')
      return createPresignedWorkload(
        server,
        roundRobin(users, (user) => createRefreshRequest(user, user.tokenUrl, server.url)),
      )
    },
    'Consent and redemption, four requests: 2 scopes': () => consent(server, 'read write'),
    'Consent and redemption, four requests: 20 scopes': async () =>
      consent(
        await serverWith(TWENTY_SCOPES),
        ['read', 'write', ...Array.from({ length: 18 }, (_, n) => `floor${n}`)].join(' '),
      ),
    'Join, three requests': () => join(),
    'Join, three requests: 4 KB of other cookies': () => join({ cookie: MANY_COOKIES }),
    'A page, with 400 B of other cookies': () => cookiePage(`a=${text(400)}`),
    'A page, with 4 KB of other cookies': () => cookiePage(MANY_COOKIES),
    async 'A call: 200 agents'() {
      const users = await createSignedInUsers(
        server,
        Array.from({ length: 200 }, () => addAgent()),
        'Bearer',
      )
      // One at a time, since only so many unknown agents are fetched at once.
      for (const user of users) await user.call('/rooms')
      return calls(users, '/bookings')
    },
    'A call: a PS384 delegation': async () =>
      calls(await createSignedInUsers(server, [addAgent({ alg: 'PS384' })], 'Bearer'), '/bookings'),
    async 'A call: an RSA DPoP key'() {
      const users = await createSignedInUsers(server, agents, '0.1', { dpopKey: createKey('RS256') })
      return { ...calls(users, '/bookings'), share: 0.5 }
    },
    'A call: a 2 KB URL': async () =>
      calls(await createSignedInUsers(server, agents, '0.1'), `/api/rooms/${text(1000)}?q=${text(1000)}`),
    "OpenAPI guard: one operation of GitHub's API": () => described('smallOptions'),
    "OpenAPI guard: all of GitHub's API": () => described('options'),
    'MCP guard: 200 B of arguments': () => toolCall(200),
    'MCP guard: 2 KB of arguments': () => toolCall(2000),
    'Approval, two requests: 200 B of terms': () => approval(200),
    'Approval, two requests: 2 KB of terms': () => approval(2000),
    'Connected-agents page: 3 agents': () => connectedAgents(3),
    'Connected-agents page: 30 agents': () => connectedAgents(30),
  }
}

export async function run({ only, rounds }) {
  const agentHost = await startAgentHost()
  const redis = hasRedis ? await startRedis() : undefined
  const sites = Object.entries({
    Express: {},
    Koa: { host: 'koa' },
    'Express on LMDB': { store: 'file' },
    ...(redis && { 'Express on Redis': { store: redis.address } }),
  })
  const servers = []
  const columns = []
  for (const [, site] of sites) {
    const serverWith = async (options) => servers[servers.push(await startServer('kit', { ...site, ...options })) - 1]
    columns.push(createFlows(await serverWith(), agentHost, serverWith))
  }
  const rows = []
  for (const name of Object.keys(columns[0]).filter((each) => only.test(each))) {
    const workloads = new Map()
    for (const flows of columns) workloads.set(flows, await flows[name]())
    const results = await measure(workloads, { count: 1000, warmUps: 5, rounds })
    rows.push([name, ...[...results.values()].map(({ cpu }) => formatInteger(cpu))])
  }
  await Promise.all([agentHost.close(), ...servers.map((server) => server.stop())])
  await redis?.stop()
  printTable('Other work, in µs of CPU', ['Work', ...sites.map(([name]) => name)], rows)
}
