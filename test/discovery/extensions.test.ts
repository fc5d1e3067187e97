import { describe, expect, test } from 'vitest'
import { createConversationClient, messages } from '../conversations/support.ts'
import { hosts } from '../support/hosts.ts'
import { send } from '../support/site.ts'
import { useSite } from '../support/suite.ts'

const CATERING = 'rooms.example/catering'
const ENTRIES = [{ version: '2', menu: 'https://rooms.example/menu' }, { version: '1' }]
const declare = (version, name = CATERING) => `"${name}";v="${version}"`

describe.each(hosts)('on $name', (host) => {
  let respond
  const turns = []
  const failures = []
  const suite = useSite(
    host,
    ({ app, site, kit, echo }) => {
      app.use(
        kit.discovery(site, { extensions: { [CATERING]: ENTRIES }, browserControl: true, ucp: { ask: 'Orders' } }),
      )
      app.use(kit.tokenEndpoint(site), kit.verifier(site))
      app.use(kit.browserSession(site, { trust: 'any', loginCookies: ['login'] }))
      app.use(
        kit.conversations(site, {
          description: 'Rooms',
          staff: true,
          respond: (turn) => turns.push(turn) && respond(turn),
          onError: (error) => failures.push(error),
        }),
      )
      app.route('ALL', '/rooms', echo)
      app.route('GET', '/bookings', kit.requireScope(site, 'poppy:read'), echo)
    },
    { versions: ['1.0', '0.1'] },
  )
  const createUser = (extensions) => suite.v1(suite.testSite, suite.agents.addAgent(), { extensions })
  const createClient = (extensions, { agent = suite.agents.addAgent(), sub } = {}) =>
    createConversationClient('1.0', agent, suite.testSite, { extensions, sub })

  test('V1-OWN-1 V1-BCTL-1 V1-UCP-1 V1-UCP-14 lists every version, Browser Control and UCP', async () => {
    const { url } = suite.testSite
    const { extensions, agent } = (await send(`${url}/.well-known/poppy.json`)).body
    expect(extensions).toMatchObject({ [CATERING]: ENTRIES, 'browser-control': [{ version: '1' }] })
    expect(extensions.ucp).toEqual([{ version: '1' }])
    expect(agent.protocols).toEqual([
      expect.objectContaining({ type: 'poppy' }),
      { type: 'ucp', endpoint: `${url}/.well-known/ucp`, description: 'Orders' },
    ])
    const draft = (await send(`${url}/poppy/poppy-0.1.json`)).body
    expect([draft.extensions, draft.agent.protocols.length]).toEqual([{ [CATERING]: ENTRIES[0] }, 1])
  })

  test('V1-BCTL-1 an extension that cannot work fails at start', async () => {
    const createSite = (versions?) => host.kit.createSite({ name: 'Rooms', origin: 'https://rooms.example', versions })
    for (const options of [{ ucp: true }, { browserControl: true }])
      expect(() => host.kit.discovery(createSite(['0.1']), options)).toThrow('version_required')
    for (const entries of [[], [ENTRIES[0], ENTRIES[0]], { version: '01' }])
      expect(() => host.kit.discovery(createSite(), { extensions: { [CATERING]: entries } })).toThrow('invalid_option')
    const site = createSite()
    host.kit.discovery(site, { browserControl: true })
    await expect(site.ready()).rejects.toMatchObject({ code: 'missing_step' })
  })

  test.each([
    [undefined, { [CATERING]: ENTRIES }, ['versions_not_set']],
    [undefined, {}, []],
    [['0.1', '1.0'], { [CATERING]: ENTRIES }, []],
  ])('VER-1 versions %j with the extensions %j raises %j', async (versions, extensions, expected) => {
    const testSite = await suite.another({ versions }, ({ app, site, kit }) =>
      app.use(kit.discovery(site, { extensions, ucp: true })),
    )
    await testSite.site.ready()
    expect((await send(`${testSite.url}/.well-known/poppy.json`)).body.protocol_version).toBe('0.1')
    expect((await testSite.events('config.warning')).map(({ code }) => code)).toEqual(expected)
  })

  test('V1-UCP-3 a UCP request without Poppy-Session reaches the application unchanged', async () => {
    const headers = { 'ucp-agent': 'profile="https://agent.example/ucp"', authorization: 'Bearer of-ucp' }
    expect(await send(`${suite.testSite.url}/rooms`, { headers })).toMatchObject({
      status: 200,
      body: { caller: null },
    })
  })

  test.each([
    [declare(1), { [CATERING]: '1' }],
    [`${declare(2)}, ${declare(1, 'other.example/x')}`, { [CATERING]: '2' }],
    [declare(3), undefined],
    [declare(1, 'constructor'), undefined],
    [undefined, undefined],
  ])('V1-OWN-2 the caller has only the listed versions of Poppy-Extensions: %s', async (header, expected) => {
    expect((await createUser(header).call('/rooms')).body.caller.extensions).toEqual(expected)
  })

  test('V1-OWN-2 V1-BCTL-2 V1-BCTL-10 a browser has the extensions, Agent ID and account of its join', async () => {
    const user = createUser(declare(1, 'browser-control'))
    await user.signIn('ada', ['poppy:read', 'poppy:browser-sign-in'])
    const { cookie } = await user.join({ session: { claims: { agent_id: 'travel' } } })
    const headers = { cookie, 'poppy-extensions': declare(1) }
    const { caller } = (await send(`${suite.testSite.url}/bookings`, { headers })).body
    expect([caller.extensions, caller.subagentId, caller.account]).toEqual([
      { 'browser-control': '1' },
      'travel',
      'ada',
    ])
  })

  test('V1-VERIFY-10 the Agent ID is visible as sent, changes no other id, and is ignored over 256 characters', async () => {
    const user = createUser(undefined)
    const getCaller = async (agent_id) => (await user.call('/rooms', { session: { claims: { agent_id } } })).body.caller
    const caller = await getCaller(undefined)
    expect(caller).not.toHaveProperty('subagentId')
    expect(await getCaller('a'.repeat(256))).toEqual({ ...caller, subagentId: 'a'.repeat(256) })
    expect(await getCaller('a'.repeat(257))).toEqual(caller)
  })

  test('V1-OWN-4 V1-OWN-5 V1-OWN-6 V1-CONV-20 content goes both ways, only to a reader of the same version', async () => {
    respond = ({ say }) => say('Noted.', { extensions: { [CATERING]: { price: 12 } } })
    const user = await createClient(declare(1))
    const order = { [CATERING]: { meal: 'lunch' } }
    const body = user.createBody({ as_of_cursor: 'evt_1', extensions: { ...order, 'other.example/x': {} } })
    const { conversation_id: id } = (await user.post('', body, { session: { claims: { agent_id: 'travel' } } })).body
    const [sent, received] = messages(await user.readWhenIdle(id))
    expect([sent.extensions, sent.as_of_cursor]).toEqual([order, 'evt_1'])
    expect(received.extensions).toEqual({ [CATERING]: { price: 12 } })
    const { message, caller } = turns.at(-1)
    expect([message.extensions, message.asOfCursor, message.text]).toEqual([order, 'evt_1', ''])
    expect([caller.extensions, caller.subagentId]).toEqual([{ [CATERING]: '1' }, 'travel'])
    for (const header of [declare(2), undefined]) {
      const page = await (await createClient(header, user)).read(id)
      expect(page.text).toContain('Noted.')
      expect(page.text).not.toContain(CATERING)
    }
  })

  test("V1-DIS-5 V1-LNK-4 V1-OWN-4 drops an agent's links, disclosures, undeclared content and non-objects", async () => {
    respond = () => {}
    const protocolContent = {
      links: { items: [{ url: 'https://a.example' }] },
      disclosures: { items: [{ text: 'a' }] },
    }
    for (const [header, extensions] of [
      [`${declare(1, 'links')}, ${declare(1, 'disclosures')}`, { ...protocolContent, [CATERING]: {} }],
      [declare(1), { [CATERING]: 'lunch' }],
    ]) {
      const user = await createClient(header)
      const [sent] = messages(await user.begin({ author: 'human', text: 'Hello', as_of_cursor: 'evt_1', extensions }))
      expect(sent).toEqual({ id: sent.id, role: 'user', author: { type: 'human' }, text: 'Hello' })
      expect(turns.at(-1).message.extensions).toBeUndefined()
    }
  })

  test('V1-OWN-5 content for an agent that declared no version has the highest listed one', async () => {
    respond = ({ say }) => say('Noted.', { extensions: { [CATERING]: {} } })
    const user = await createClient(undefined)
    const page = await user.begin()
    expect(messages(page).at(-1).extensions).toBeUndefined()
    const reader = await createClient(declare(2), user)
    expect(messages((await reader.read(page.id)).body).at(-1).extensions).toEqual({ [CATERING]: {} })
  })

  test.each([
    [{ extensions: { 'other.example/x': {} } }, /other.example/],
    [{ extensions: { links: {} } }, /"links"/],
    [{ extensions: { [CATERING]: [] } }, /object/],
    [{ links: [{ url: '/rooms', title: ' ' }] }, /title/],
  ])('V1-OWN-4 V1-LNK-2 say() rejects %j', async (attachments, message) => {
    respond = ({ say }) => say('Noted.', attachments)
    await (await createClient(declare(1))).begin()
    expect(failures.splice(0)).toMatchObject([{ code: 'invalid_message', message: expect.stringMatching(message) }])
  })
})
