import { once } from 'node:events'
import { connect } from 'node:net'
import { text } from 'node:stream/consumers'
import { describe, expect, test } from 'vitest'
import { hosts } from '../support/hosts.ts'
import { send } from '../support/site.ts'
import { matchError, useSite } from '../support/suite.ts'
import { createDpopProof, JWT_BEARER } from '../support/wire-agent.ts'

const FORM = 'application/x-www-form-urlencoded'

function sendTokenRequest(user, { extra = '', size = 0, chunked = false, headers = {} } = {}) {
  const fields = { ...user.agent.clientAuth(user.tokenUrl), grant_type: JWT_BEARER, assertion: user.assertion() }
  const body = `${new URLSearchParams(fields)}${extra}&padding=`.padEnd(size, 'x')
  return send(user.tokenUrl, {
    headers: {
      'content-type': `${FORM}; charset=UTF-8`,
      dpop: createDpopProof(user.dpopKey, 'POST', user.tokenUrl),
      ...headers,
    },
    body: chunked ? new Blob([body]).stream() : body,
    duplex: 'half',
  })
}

describe.each(hosts)('on $name', (host) => {
  const mountAfter =
    (parsers) =>
    ({ app, site, kit }) =>
      app.use(...parsers(), kit.tokenEndpoint(site))
  const parserSetups = [
    ['no parser', () => []],
    ['form and JSON parsers', host.bodyParsers],
    ...(host.family === 'express'
      ? [
          ['the simple form parser', () => [host.framework.urlencoded({ extended: false })]],
          ['the JSON parser', () => [host.framework.json()]],
          ['the raw parser', () => [host.framework.raw({ type: '*/*' })]],
          ['the text parser', () => [host.framework.text({ type: '*/*' })]],
        ]
      : []),
  ]
  const suite = useSite(
    host,
    mountAfter(() => []),
  )

  test.each(parserSetups)('a token request gets the same responses after %s', async (_, parsers) => {
    const user = suite.v01(await suite.another({}, mountAfter(parsers)))
    for (const chunked of [false, true]) {
      expect((await sendTokenRequest(user, { chunked })).status).toBe(200)
      expect((await sendTokenRequest(user, { chunked, extra: '&session_id[a]=b' })).status).toBe(200)
      expect(await sendTokenRequest(user, { chunked, extra: '&assertion=x' })).toMatchObject(
        matchError(400, 'invalid_request', /once/),
      )
    }
    expect(await send(user.tokenUrl, { json: { grant_type: JWT_BEARER } })).toMatchObject(
      matchError(400, 'invalid_request', /urlencoded/),
    )
  })

  test.each([false, true])('a body may be 64 KB and no more (chunked: %s)', async (chunked) => {
    expect((await sendTokenRequest(suite.v01(), { chunked, size: 65_536 })).status).toBe(200)
    expect(await sendTokenRequest(suite.v01(), { chunked, size: 65_537 })).toMatchObject(
      matchError(413, 'invalid_request', /65536/),
    )
  })

  test("D01-SEC-1 no refresh token is left in the body, for the site's request log to find", async () => {
    const requests = []
    const testSite = await suite.another(
      {},
      mountAfter(() => [...host.bodyParsers(), host.middleware((request) => void requests.push(request))]),
    )
    const user = suite.v1(testSite)
    await user.signIn()
    await user.refresh()
    expect((await user.revoke(undefined, { claims: { aud: 'elsewhere' } })).status).toBe(401)
    expect(requests.map(host.getBody)).toEqual([{}, {}, {}])
  })

  test('rejects a compressed body', async () => {
    const response = await sendTokenRequest(suite.v01(), { headers: { 'content-encoding': 'gzip' } })
    expect(response).toMatchObject(matchError(400, 'invalid_request', /compressed/))
  })

  test('a body that something else drained is a coded error, not a hang', async () => {
    const drain = host.middleware(async (request) => void (await text(request.req ?? request)))
    const testSite = await suite.another(
      {},
      mountAfter(() => [drain]),
    )
    await sendTokenRequest(suite.v01(testSite))
    expect(testSite.errors).toMatchObject([{ code: 'body_consumed' }])
  })

  test('a body that stalls gets 408, and its connection is closed', async () => {
    const testSite = await suite.another({ limits: { bodyTimeoutMs: 50 } })
    const socket = connect(new URL(testSite.url).port, '127.0.0.1')
    await once(socket, 'connect')
    socket.write(
      `POST /poppy/token HTTP/1.1\r\nHost: x\r\nContent-Type: ${FORM}\r\nContent-Length: 100\r\n\r\ngrant_type=`,
    )
    expect(await text(socket)).toMatch(/^HTTP\/1.1 408/)
  })
})
