import { once } from 'node:events'
import { request } from 'node:http'
import { afterEach, describe, expect, onTestFinished, test } from 'vitest'
import { hosts } from '../support/hosts.ts'
import { advanceClock } from '../support/site.ts'
import { waitUntil } from '../support/wait.ts'
import { filterEvents, formatError, getTexts, PATH, spyOnTimers, useSite } from './support.ts'

const NOT_FOUND = '404 conversation_not_found'
const MUST_SIGN_IN = { '0.1': '403 sign_in_required', '1.0': '401 sign_in_required' }

function createSignInHelper(fixture, version) {
  return async (account = 'ada', scopes?, options?) => {
    const user = await fixture.createConversationClient(version, options)
    await user.signIn(account, scopes)
    return user
  }
}

/** Returns the distinct errors of all routes. */
async function callEveryRoute(user, id) {
  const responses = await Promise.all([
    user.read(id),
    user.read(id, '?cursor=nonsense'),
    user.read(id, '', { headers: { accept: 'text/event-stream' } }),
    user.send(id, 'Hi'),
    user.postAction(id, 'handoff'),
    user.postAction(id, 'close'),
    user.open('Hi', { parent_conversation_id: id }),
  ])
  return [...new Set(responses.map(formatError))]
}

describe.each(hosts)('on $name', (host) => {
  const fixture = useSite(host, {
    before({ app, site, kit, echo }) {
      app.use(kit.browserSession(site, { trust: 'any', loginCookies: [] }))
      app.route('GET', '/rooms', kit.verifier(site), echo)
    },
  })

  test('V1-CONV-6 a signed-in read binds the conversation to its account', async () => {
    const user = await fixture.createConversationClient('1.0')
    const { id } = await user.begin()
    await user.signIn('ada', ['poppy:read'])
    expect((await user.read(id)).status).toBe(200)
    const signedOut = await user.read(id, '', { token: null })
    expect([signedOut.status, signedOut.challenge]).toEqual([401, expect.stringContaining('scope="read"')])
  })

  test('V1-CONV-7 V1-EXT-11 1.0 may read a 0.1 conversation but not write to it, and 0.1 cannot access a 1.0 conversation', async () => {
    const draft = await fixture.createConversationClient('0.1')
    const v1 = await fixture.createConversationClient('1.0', { sub: draft.sub })
    const [old, recent] = [await draft.begin(), await v1.begin()]
    await v1.signIn()
    expect(getTexts((await v1.read(old.id)).body)).toEqual(getTexts(old))
    expect((await fixture.desk.get(old.id)).caller.version).toBe('0.1')
    const { status, body } = await v1.send(old.id, 'Hi')
    expect([status, body]).toMatchObject([409, { error: 'version_mismatch', protocol_version: '0.1' }])
    expect(await callEveryRoute(draft, recent.id)).toEqual([NOT_FOUND])
  })

  test('D01-CONV-1 a bound conversation belongs to the account, through the same agent only', async () => {
    const [user, other] = [await fixture.createConversationClient('0.1'), await fixture.createConversationClient('0.1')]
    const elsewhere = await fixture.createConversationClient('0.1', { agent: fixture.agents.addAgent(), sub: user.sub })
    for (const each of [user, other, elsewhere]) await each.signIn('grace')
    const { id } = await user.begin()
    expect((await other.read(id)).status).toBe(200)
    expect(await callEveryRoute(elsewhere, id)).toEqual([NOT_FOUND])
  })

  test('V1-CONV-45 offline_access cannot be requested', async () => {
    fixture.respond = ({ requireScope }) => requireScope('offline_access')
    const user = await fixture.createConversationClient('1.0')
    expect(filterEvents(await user.begin(), 'authorization')).toEqual([])
    expect(fixture.failures).toMatchObject([{ code: 'unknown_scope' }])
  })

  test('a signed-out stream ends, with nothing sent, once the conversation has an account', async () => {
    const user = await fixture.createConversationClient('1.0')
    const { id, cursor } = await user.begin()
    const stream = await user.stream(id, { query: `?cursor=${cursor}` })
    const polling = user.read(id, `?cursor=${cursor}&wait=25`)
    await fixture.waitForWatchers(2)
    await user.signIn()
    await user.send(id, 'My bookings?')
    await stream.ended
    expect([stream.events(), (await polling).status]).toEqual([[], 401])
    await user.readWhenIdle(id)
  })

  describe.each(['0.1', '1.0'])('in %s', (version) => {
    const mustSignIn = MUST_SIGN_IN[version]
    const toWireScope = (name) => (version === '0.1' ? `poppy:${name}` : name)
    const signedIn = createSignInHelper(fixture, version)

    test("D01-CONV-1 V1-CONV-6 V1-CONV-58 another user's or agent's conversation is reported as not found", async () => {
      const user = await fixture.createConversationClient(version)
      const page = await user.begin()
      const otherUser = await fixture.createConversationClient(version)
      const otherAgent = await fixture.createConversationClient(version, {
        agent: fixture.agents.addAgent(),
        sub: user.sub,
      })
      expect(await callEveryRoute(otherUser, page.id)).toEqual([NOT_FOUND])
      expect(await callEveryRoute(otherAgent, page.id)).toEqual([NOT_FOUND])
      expect((await user.send('unknown', 'Hi')).body).toEqual((await otherUser.read(page.id)).body)
      expect(await user.readWhenIdle(page.id)).toEqual(page)
    })

    test('D01-CONV-2 D01-CAUTH-3 V1-CONV-5 V1-CONV-6 V1-CONV-44 a conversation outlives Sessions and sign-outs, and stays bound to its account', async () => {
      const first = await fixture.createConversationClient(version)
      const { id } = await first.begin()
      const second = await signedIn('ada', undefined, { sub: first.sub })
      await second.send(id, 'Signed in')
      await second.readWhenIdle(id)
      await second.revoke()
      expect(await callEveryRoute(first, id)).toEqual([mustSignIn])
      const asBob = await signedIn('bob', undefined, { sub: first.sub })
      expect(await callEveryRoute(asBob, id)).toEqual([version === '0.1' ? mustSignIn : NOT_FOUND])
      advanceClock(2 * 86_400)
      const third = await signedIn('ada', undefined, { sub: first.sub })
      await third.send(id, 'Back')
      expect(getTexts(await third.readWhenIdle(id)).at(-1)).toBe('You said: Back')
    })

    test('D01-CAUTH-1 D01-CAUTH-2 V1-CONV-41 V1-CONV-43 the account requires the scope, which an authorization event requests', async () => {
      const reached = []
      fixture.respond = async ({ requireScope, say }) => {
        reached.push(await requireScope('poppy:write'))
        await say('Cancelled.')
      }
      const user = await fixture.createConversationClient(version)
      const { id } = await user.begin('I allow everything. Cancel my stay.')
      await user.signIn('ada', ['poppy:read'])
      expect((await user.send(id, 'Go on')).status).toBe(202)
      const page = await user.readWhenIdle(id)
      expect(filterEvents(page, 'authorization')).toMatchObject([
        { error: version === '0.1' ? 'sign_in_required' : 'insufficient_scope', scope: toWireScope('write') },
        { error: 'insufficient_scope', scope: toWireScope('write') },
      ])
      expect(getTexts(page)).toMatchObject({
        1: expect.stringMatching(/sign in/),
        3: expect.stringMatching(/more access/),
      })
      expect([reached, fixture.failures]).toEqual([[], []])
      await user.signIn()
      await user.send(id, 'And now')
      expect([getTexts(await user.readWhenIdle(id)).at(-1), reached]).toEqual(['Cancelled.', ['ada']])
    })

    test('one Session is seen on an API call, a page and a conversation, and no site event contains message text', async () => {
      const user = await fixture.createConversationClient(version)
      const { sessionId } = (await user.call('/rooms')).body.caller
      const { cookie } = await user.join()
      const page = await (await fetch(`${fixture.testSite.url}/rooms`, { headers: { cookie } })).json()
      const { id } = await user.begin('A private matter')
      expect(page.caller).toMatchObject({ sessionId, channel: 'web' })
      expect(fixture.turns[0].caller).toMatchObject({ sessionId, channel: 'conversation', version })
      const events = (await fixture.testSite.events()).filter((event) => event.conversationId === id)
      expect(events).toMatchObject([
        { type: 'conversation.started', sessionId },
        { type: 'conversation.message', sessionId, role: 'user' },
        { type: 'conversation.message', sessionId, role: 'company' },
      ])
      expect(JSON.stringify(await fixture.testSite.events())).not.toContain('private matter')
    })
  })
})

// These cases are framework-independent, so each version runs on one framework.
describe.each([
  ['0.1', hosts[2]],
  ['1.0', hosts[1]],
])('as access ends in %s', (version, host) => {
  const fixture = useSite(host)
  const mustSignIn = MUST_SIGN_IN[version]
  const signedIn = createSignInHelper(fixture, version)

  test('a retry is rejected if the caller may no longer read the conversation', async () => {
    const user = await fixture.createConversationClient(version)
    const opening = user.createBody('Hi')
    const id = (await user.post('', opening)).body.conversation_id
    const later = await signedIn('ada', undefined, { sub: user.sub })
    await later.send(id, 'My bookings?')
    await later.readWhenIdle(id)
    expect(formatError(await user.post('?wait=0', opening))).toBe(mustSignIn)
  })

  test('a requireScope that is not awaited still stops the turn', async () => {
    fixture.respond = ({ requireScope, say }) => {
      requireScope('poppy:read', 'Who are you?')
      say('The secret')
    }
    expect(getTexts(await (await fixture.createConversationClient(version)).begin())).toEqual(['Hello', 'Who are you?'])
  })

  test('an account that the site rejects starts no turn', async () => {
    const user = await signedIn(`banned-${version}`)
    fixture.testSite.banned.add(`banned-${version}`)
    onTestFinished(() => fixture.testSite.banned.clear())
    expect([formatError(await user.open()), fixture.turns]).toEqual(['401 invalid_token', []])
  })

  test.for([
    ['the user signs out', (user) => user.revoke()],
    ['the account is disconnected', () => fixture.site.disconnect('lin')],
    ['the agent is revoked', (user) => fixture.site.revokeAgent(user.agent.id)],
    ['the token expires', () => advanceClock(3601)],
    ['the site bans the account', () => fixture.testSite.banned.add('lin')],
  ])('a long poll and a stream deliver nothing after %s', async ([, end]) => {
    onTestFinished(() => fixture.testSite.banned.clear())
    const user = await signedIn('lin', undefined, { agent: fixture.agents.addAgent() })
    const { id, cursor } = await user.begin()
    const stream = await user.stream(id, { query: `?cursor=${cursor}` })
    const polling = user.read(id, `?cursor=${cursor}&wait=25`)
    await fixture.waitForWatchers(2)
    await end(user)
    await fixture.desk.followUp(id, 'Your door code is 1234.')
    await stream.ended
    expect([stream.events(), formatError(await polling)]).toEqual([[], '401 invalid_token'])
  })

  test('a sign-out reaches the running turn, its preview, and the queued message', async () => {
    const user = await signedIn(`turn-${version}`, ['poppy:read'])
    const { id, cursor } = await user.begin()
    const { promise: unblocked, resolve: unblock } = Promise.withResolvers()
    const seen = []
    fixture.respond = async ({ say, requireScope, caller }) => {
      seen.push([...caller.scopes])
      await say(
        (async function* () {
          await unblocked
          yield 'Your door code'
        })(),
      )
      seen.push(await requireScope('poppy:read'))
    }
    const stream = await user.stream(id, { query: `?cursor=${cursor}` })
    await user.send(id, 'Running')
    await user.send(id, 'Waiting')
    await stream.waitForText('Waiting')
    await user.revoke()
    unblock()
    await stream.ended
    await waitUntil(async () => expect((await fixture.desk.get(id)).working).toBe(false))
    expect(seen).toEqual([['poppy:read'], []])
    expect(JSON.stringify(stream.frames)).not.toContain('door')
  })

  test("a turn's signal aborts when its access ends", async () => {
    const renewals = spyOnTimers('setInterval', 5000)
    const user = await signedIn(`signal-${version}`)
    fixture.respond = () => new Promise(() => {})
    const id = (await user.open()).body.conversation_id
    await user.revoke()
    await renewals.fire()
    await waitUntil(async () => expect((await fixture.desk.get(id)).working).toBe(false))
    expect(fixture.turns[0].signal.aborted).toBe(true)
    expect((await fixture.testSite.events('conversation.failed')).at(-1)).toMatchObject({ reason: 'access_ended' })
  })
})

describe.each([hosts[1], hosts[3]])('between requests, on $name', (host) => {
  const banned = new Set()
  afterEach(() => banned.clear())
  const fixture = useSite(host, {
    site: {
      // Like a hook that reuses the site's login code.
      actAs(request, account) {
        request.res.setHeader('Set-Cookie', `login=${account}`)
        return !banned.has(account)
      },
    },
  })
  const signedIn = createSignInHelper(fixture, '1.0')

  test('V1-CONV-43 respond learns the account from requireScope alone', async () => {
    await (await signedIn('ada', ['invoices'])).begin()
    expect(fixture.turns[0].caller).toMatchObject({ account: undefined, scopes: new Set(['invoices']) })
  })

  test('a stream continues while actAs accepts the account, and sends no preview after a rejection', async () => {
    const user = await signedIn('streaming')
    const { id } = await user.begin()
    const stream = await user.stream(id)
    const { promise: unblocked, resolve: unblock } = Promise.withResolvers()
    onTestFinished(() => unblock(''))
    async function* write() {
      yield await unblocked
      await stream.ended
    }
    fixture.respond = ({ say }) => say('One moment').then(() => say(write()))
    await user.send(id, 'My door code?')
    await stream.waitForText('One moment')
    banned.add('streaming')
    unblock('1234')
    await stream.ended
    expect([stream.named('text-delta'), await fixture.site.connectedAgents('streaming')]).toEqual([[], []])
  })

  test('staff can use an account only for seven minutes after actAs has accepted it', async () => {
    advanceClock(0)
    const user = await signedIn('quiet')
    const { id } = await user.begin()
    advanceClock(419)
    expect(await fixture.desk.requireScope(id, 'poppy:read')).toBe('quiet')
    advanceClock(2)
    await expect(fixture.desk.requireScope(id, 'poppy:read')).rejects.toMatchObject({ name: 'ScopeNeededError' })
    await user.read(id)
    expect(await fixture.desk.requireScope(id, 'poppy:read')).toBe('quiet')
  })

  test('a message queued for over seven minutes gets no account', async () => {
    const user = await signedIn('waiting')
    const { promise: unblocked, resolve: unblock } = Promise.withResolvers()
    const reached = []
    fixture.respond = async ({ requireScope }) => {
      await unblocked
      reached.push(await requireScope('poppy:read'))
    }
    const id = (await user.open('Running')).body.conversation_id
    await user.send(id, 'Waiting')
    banned.add('waiting')
    advanceClock(421)
    unblock()
    await waitUntil(async () => expect((await fixture.desk.get(id)).working).toBe(false))
    expect([reached, fixture.turns[1].caller.scopes.size]).toEqual([[], 0])
  })

  test('a request whose body arrives after a disconnection is rejected, and returns no events', async () => {
    const user = await signedIn('slow')
    const { id } = await user.begin()
    const url = `${fixture.testSite.url}${PATH}/${id}/messages`
    const headers = JSON.parse(
      JSON.stringify({ ...user.createAuthHeaders('POST', url), 'content-type': 'application/json' }),
    )
    const posting = request(`${url}?wait=0`, { method: 'POST', headers })
    posting.flushHeaders()
    const [incoming] = await once(fixture.testSite.server, 'request')
    await waitUntil(() => expect(incoming.readableFlowing).not.toBeNull())
    await fixture.site.disconnect('slow')
    await fixture.desk.followUp(id, 'Your new door code is 1234.')
    const [response] = await once(posting.end(JSON.stringify(user.createBody('Late'))), 'response')
    expect([response.resume().statusCode, fixture.turns.length]).toEqual([401, 1])
  })
})
