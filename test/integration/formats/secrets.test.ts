import { inspect } from 'node:util'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { hosts } from '../../support/hosts.ts'
import { send } from '../../support/site.ts'
import { createSignedInUser, runAllFlows } from './full-run.ts'
import { startFullSite } from './full-site.ts'
import { observeStore } from './observed-store.ts'
import { expectStatus, VERSIONS } from './requests.ts'
import { findSecrets } from './secret-search.ts'
import { recordTraffic } from './traffic-recorder.ts'

const WHOLE = { depth: null, maxArrayLength: null, maxStringLength: null, showHidden: true, breakLength: Infinity }

test.each([
  ['as it is', (secret) => secret],
  ['without its prefix', (secret) => secret.slice(11)],
  ['in hex', (secret) => Buffer.from(secret).toString('hex')],
  ['as the hex of its bytes', (secret) => Buffer.from(secret.slice(11), 'base64url').toString('hex')],
  ...['', 'a', 'ab'].map((before) => [
    `in base64 after "${before}"`,
    (secret) => Buffer.from(`${before}${secret}z`).toString('base64'),
  ]),
])('the search finds a token %s', (_, disguise) => {
  const secret = 'poppy10_at_ZmFrZS1mYWtlLWZha2UtZmFrZS1mYWtlLWZha2UtMTI'
  expect(findSecrets(new Map([[secret, 'token']]))(`{"v":"${disguise(secret)}"}`)).toMatchObject([{ what: 'token' }])
})

describe.each(hosts)('on $name', (host) => {
  test('after a full run, no token, code, assertion, credential or cookie is in an event, error, warning or the store', async () => {
    const wire = recordTraffic()
    const warnings = vi.spyOn(process, 'emitWarning').mockReturnValue()
    onTestFinished(() => warnings.mockRestore())
    const memory = host.kit.memoryStore()
    const store = observeStore(memory)
    const company = await startFullSite(host, store)
    onTestFinished(company.close)
    company.site.on('signin.completed', () => Promise.reject(new Error('The audit log is down.')))

    const held = await runAllFlows(company)
    for (const version of VERSIONS) wire.learn('one_time_code', held.signIns[version].mediated.code)
    const user = await createSignedInUser(company, 'zed', '0.1')
    const own = { authorization: 'Bearer a-token-of-the-sites-own', cookie: 'sid=a-cookie-of-the-sites-own' }
    wire.learn('sid', own.cookie.slice(4))
    await expectStatus(401, send(`${company.main.url}/bookings`, { headers: own }))
    await expectStatus(303, user.join({ headers: { cookie: own.cookie } }))
    memory.admit = () => Promise.reject(new Error('The disk is gone.'))
    await expectStatus(503, user.call('/bookings'))
    await expectStatus(503, user.refresh())

    const events = (await Promise.all(company.servers.map((server) => server.events()))).flat()
    const leaksIn = findSecrets(wire.secrets)
    expect([...new Set(wire.secrets.values())]).toEqual(
      expect.arrayContaining([
        ...['access_token', 'refresh_token', 'assertion', 'client_assertion', 'dpop', 'poppy-session', 'client_secret'],
        ...['code', 'code_verifier', 'device_code', 'user_code', 'password', 'one_time_code', 'sign_in_id', 'token'],
        ...['__Host-poppy_session', '__Host-poppy_join', 'poppy_login', 'poppy_login_attempt'],
      ]),
    )
    expect(new Set(events.map(({ type }) => type)).size).toBeGreaterThanOrEqual(18)
    expect(warnings).toHaveBeenCalled()
    expect({
      events: leaksIn(inspect(events, WHOLE)),
      errors: leaksIn(inspect([company.servers.map(({ errors }) => errors), warnings.mock.calls], WHOLE)),
      store: leaksIn(JSON.stringify(store.calls)),
      // `code_required` is how an agent is given its `sign_in_id`.
      responses: leaksIn(wire.rejections.join('\n').replace(/("code_required",.*"sign_in_id":)"[^"]*"/g, '$1')),
    }).toEqual({ events: [], errors: [], store: [], responses: [] })
  })
})
