// Every limit is at its default, except for a `rateLimit` of 50. Every connection stays on loopback.
import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { connect } from 'node:net'
import { text } from 'node:stream/consumers'
import { describe, expect, test } from 'vitest'
import { sendMessage } from '../../operations/requests.ts'
import { postAsAgent } from '../../sign-in/support.ts'
import { createDirectRequest } from '../../support/consent.ts'
import { createKey } from '../../support/jws.ts'
import { send } from '../../support/site.ts'
import { times } from '../../support/stores.ts'
import { createUserV1, createUserV01 } from '../../support/wire-agent.ts'
import { useLoadedSite } from './load-fixture.ts'

const FORM = { 'content-type': 'application/x-www-form-urlencoded' }
const LIMITED = '429 rate_limited'
/** One wide character makes V8 use two bytes for every character. */
const createTwoByteString = (length) => '€'.padEnd(length, 'x')

describe.each(['Express 5', 'Koa 3'])(
  'on %s with a 256 MB heap, under load from',
  { timeout: 600_000 },
  (framework) => {
    const fixture = useLoadedSite(framework)
    const callAsAgent = (agent, headers = fixture.createAddressHeader()) =>
      createUserV1(agent, fixture).call('/rooms', { headers })

    test('new agents of one domain', async () => {
      const domain = fixture.createDomain()
      expect(await fixture.runLoad(1000, () => callAsAgent(fixture.createAgent(domain)))).toEqual({
        200: 20,
        [LIMITED]: 980,
      })
    })

    test('new agents from one address', async () => {
      const address = fixture.createAddressHeader()
      expect(await fixture.runLoad(1000, () => callAsAgent(fixture.createAgent(), address))).toEqual({
        200: 60,
        [LIMITED]: 940,
      })
    })

    test('nonexistent agents of a vetted domain', async () => {
      const [address, agent] = [fixture.createAddressHeader(), fixture.createAgent(fixture.vettedDomain)]
      const callAsNonexistentAgent = (n) =>
        createUserV1(agent, fixture).call('/rooms', {
          headers: address,
          session: { claims: { iss: `${fixture.vettedDomain}/${n}` } },
          delegation: { claims: { iss: `${fixture.vettedDomain}/${n}` } },
        })
      expect(await fixture.runLoad(1000, callAsNonexistentAgent)).toEqual({ '400 invalid_session': 60, [LIMITED]: 940 })
      expect((await callAsAgent(agent)).status).toBe(200)
    })

    test('new agents with the largest documents', async () => {
      const keys = times(31, (n) => ({ ...createKey().jwk, kid: `${n}${createTwoByteString(2800)}` }))
      const outcomes = await fixture.runLoad(
        300,
        () => {
          const domain = fixture.createDomain()
          const redirect_uris = times(45, (n) => `${domain}/${n}${createTwoByteString(1990)}`)
          const agent = fixture.createAgent(domain, {
            redirect_uris,
            logo_uri: `https://agent.example/${'€'.repeat(2000)}`,
          })
          agent.jwks.keys.push(...keys)
          return callAsAgent(agent)
        },
        { concurrency: 5 },
      )
      expect(outcomes).toEqual({ 200: 300 })
    })

    test('long client_ids in large forms', async () => {
      const outcomes = await fixture.runLoad(2500, () => {
        const body = `client_id=${`${fixture.createDomain()}/`.padEnd(2048, 'a')}&token=a&padding=${createTwoByteString(63_000)}`
        return send(`${fixture.url}/poppy/revoke`, { body, headers: { ...FORM, ...fixture.createAddressHeader() } })
      })
      expect(outcomes).toEqual({ '401 invalid_client': 2500 })
    })

    test('agents that were verified once and now stall, while a vetted one makes its first request', async () => {
      const stalling = []
      for (let n = 0; n < 60; n++) stalling.push(await fixture.createCachedAgent())
      let firstCall
      const refetch = async (n) => {
        stalling[n].serve('client.json', () => {})
        stalling[n].key = createKey()
        const response = await callAsAgent(stalling[n])
        // The first response is for a request that found no free fetch slot.
        firstCall ??= callAsAgent(fixture.unfetchedAgents[0])
        return response
      }
      const outcomes = await fixture.runLoad(60, refetch, { concurrency: 60, maxLatencyMs: 5000 })
      expect(outcomes).toEqual({ '400 invalid_session': 60 })
      expect((await firstCall).status).toBe(200)
    })

    test('users who start Sessions, each with a new key in a large proof', async () => {
      const agent = fixture.createAgent(fixture.createDomain().replace('//', `//${'a'.repeat(1900)}.`))
      const start = async (n) => {
        const user = createUserV01(agent, fixture)
        const large = [
          { claims: { padding: createTwoByteString(5500) } },
          { header: { jwk: { ...user.dpopKey.jwk, kid: createTwoByteString(5500) } } },
        ]
        const started = await user.start({}, { proof: large[n % 2] })
        return started.status === 200 && n % 2 ? user.call('/rooms') : started
      }
      // The domain's share of the store is reached before newSessionsPerMinute.
      expect(Object.keys(await fixture.runLoad(6500, start))).toEqual(['200', LIMITED])
    })

    test('users with long names, each with a new delegated key', async () => {
      const agent = await fixture.createCachedAgent()
      const call = () =>
        Object.assign(createUserV1(agent, fixture), { sub: randomUUID() + createTwoByteString(4800) }).call('/rooms')
      // The domain has 100 times the users' limit, and has made one request.
      expect(await fixture.runLoad(5500, call)).toEqual({ 200: 4999, [LIMITED]: 501 })
    })

    test('join pages', async () => {
      const headers = fixture.createAddressHeader()
      expect(await fixture.runLoad(1000, () => send(`${fixture.url}/poppy/join`, { headers }))).toEqual({
        200: 600,
        429: 400,
      })
    })

    test('device codes', async () => {
      const user = createUserV1(await fixture.createCachedAgent(), fixture)
      const requestDeviceCode = () => postAsAgent(user, fixture, 'device/code', { scope: 'poppy:read' })
      expect(await fixture.runLoad(1000, requestDeviceCode)).toEqual({ 200: 1000 })
    })

    test('sign-ins that are never completed', async () => {
      const [user, headers] = [createUserV1(await fixture.createCachedAgent(), fixture), fixture.createAddressHeader()]
      const begin = () =>
        send(createDirectRequest(user, fixture, { state: createTwoByteString(2000) }).url, { headers })
      expect(await fixture.runLoad(1000, begin)).toEqual({ 303: 120, 429: 880 })
    })

    test('oversized input', async () => {
      const agent = await fixture.createCachedAgent()
      const kinds = [
        async () => sendPartialRequest(await open(), `Content-Length: ${2 ** 40}`, ''),
        () =>
          send(`${fixture.url}/rooms`, { headers: { 'poppy-version': '1.0', 'poppy-session': 'x'.repeat(15_000) } }),
        () => send(`${fixture.url}/rooms`, { headers: { 'poppy-session': 'x'.repeat(20_000) } }),
        () =>
          createUserV1(agent, fixture).call('/poppy/feedback', {
            body: '['.repeat(60_000),
            headers: { 'content-type': 'application/json' },
          }),
      ]
      expect(await fixture.runLoad(2000, (n) => kinds[n % 4]())).toEqual({
        413: 500,
        '400 invalid_session': 500,
        431: 500,
        '400 invalid_request': 500,
      })
    })

    test('large messages, until the anonymous share of the store is full', async () => {
      const agents = await Promise.all(times(3, () => fixture.createCachedAgent()))
      const outcomes = await fixture.runLoad(1500, (n) =>
        sendMessage(createUserV1(agents[n % 3], fixture), undefined, { text: createTwoByteString(60_000) }),
      )
      expect(Object.keys(outcomes).sort()).toEqual(['201', LIMITED])
      expect((await callAsAgent(fixture.unfetchedAgents[1])).status).toBe(200)
    })

    // The rejection follows bodyTimeoutMs. Node itself spends about 2 µs per chunk on any route, which delays other requests.
    test.each([
      ['bodies that stall just before their end', 2000, 'Content-Length: 65000', createTwoByteString(64_000)],
      ['bodies sent in one-byte chunks', 80, 'Transfer-Encoding: chunked', '1\r\nx\r\n'.repeat(60_000)],
    ])('%s', async (_, count, framing, body) => {
      const [bytes, sockets] = [Buffer.from(body), await Promise.all(times(count, open))]
      expect(
        await fixture.runLoad(count, (n) => sendPartialRequest(sockets[n], framing, bytes), {
          concurrency: count,
          maxLatencyMs: 60_000,
        }),
      ).toEqual({ 408: count })
    })

    /** A connection that the site has accepted, so that many can send simultaneously. */
    async function open() {
      const socket = connect(new URL(fixture.url).port, '127.0.0.1')
      socket.write('HEAD /rooms HTTP/1.1\r\nHost: x\r\n\r\n')
      await once(socket, 'data')
      return socket
    }

    /** Sends the start of a token request, and waits for the site to respond and close the connection. */
    async function sendPartialRequest(socket, framing, body) {
      socket.write(
        `POST /poppy/token HTTP/1.1\r\nHost: x\r\nContent-Type: ${FORM['content-type']}\r\n${framing}\r\n\r\n`,
      )
      socket.write(body)
      return { status: Number((await text(socket)).split(' ')[1]) }
    }
  },
)
