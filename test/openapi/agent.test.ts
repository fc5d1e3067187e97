import { createAgent, hostIdentity } from 'poppy-kit/agent/node'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { mountServer, TOOLS } from '../mcp/server.ts'
import { submitConsent } from '../support/consent.ts'
import { hosts } from '../support/hosts.ts'
import { useSite } from '../support/suite.ts'
import { READ, ROOMS_FILE } from './support.ts'

function mount(parts) {
  const { app, site, kit, echo } = parts
  app.use(kit.discovery(site), kit.tokenEndpoint(site), kit.signIn(site, { loginUrl: '/login' }))
  app.use(kit.openApiGuard(site, { document: ROOMS_FILE, scopes: { GET: READ } }))
  app.use(kit.mcp(site, { description: 'Rooms', tools: TOOLS }))
  mountServer(parts, '/mcp', { stateful: true, streaming: true })
  for (const path of ['/api/:a', '/api/:a/:b']) app.route('ALL', path, echo)
}

let identity
beforeAll(async () => {
  identity = await hostIdentity({ name: 'Errand' })
})
afterAll(() => identity.close())

// The client is framework-independent, so each version runs on one framework.
describe.each([
  { ...hosts[0], version: '0.1' },
  { ...hosts[3], version: '1.0' },
])("the kit's own agent, on $name", (host) => {
  const { version } = host
  const suite = useSite(host, mount)

  test(`D01-API-2 V1-API-2 finds and calls both APIs in one Session, in ${version}`, async () => {
    const company = await createAgent({ identity, allow: { loopback: true } }).discover(suite.testSite.url, { version })
    const [{ operations }] = await company.describeApis()
    const session = await company.session('ada')
    const api = async (id, init?) => {
      const { url, method } = operations.find(({ operationId }) => operationId === id)
      return (await session.fetch(url.replace('{id}', '7'), { method, ...init })).json()
    }
    const mcp = session.mcp()
    const tool = async (name) => JSON.parse((await mcp.callTool(name)).text).caller
    /** Signs in with the scopes that the error names. */
    async function signInAfterError(code, call) {
      const apiError = await call().catch((error) => error)
      expect(apiError.code).toBe(code)
      const pending = await session.signInDirect({ scopes: apiError.scopes })
      await fetch((await submitConsent(pending.url)).location)
      await pending.finish(await identity.redirectFor(pending))
      return call()
    }

    const { sessionId } = (await api('searchRooms')).caller
    expect((await mcp.listTools()).map(({ name }) => name)).toContain('search')
    expect(await tool('search')).toMatchObject({ version, sessionId })

    const asAda = { version, sessionId, account: 'ada' }
    expect(await signInAfterError('sign_in_required', () => api('showBooking'))).toMatchObject({
      user: 'ada',
      caller: asAda,
    })
    expect(await tool('bookings')).toMatchObject(asAda)
    await expect(api('book', { json: {} })).rejects.toMatchObject({ code: 'insufficient_scope' })
    expect(await signInAfterError('insufficient_scope', () => tool('book'))).toMatchObject(asAda)
    expect((await api('book', { json: { room: 'loft' } })).user).toBe('ada')

    await session.signOut()
    expect(await tool('search')).not.toHaveProperty('account')
    for (const call of [() => api('listBookings'), () => tool('bookings')])
      await expect(call()).rejects.toMatchObject({ code: 'sign_in_required' })
    expect(suite.testSite.errors).toEqual([])
  })
})
