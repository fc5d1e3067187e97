import { describe, expect, test } from 'vitest'
import { createDirectRequest, createUserBrowser } from '../support/consent.ts'
import { hosts } from '../support/hosts.ts'
import { hash } from '../support/jws.ts'
import { startDeviceSignIn, useSiteFixture } from './support.ts'

describe.each(hosts)('the consent API on $name', (host) => {
  const fixture = useSiteFixture(host, { signIn: { loginUrl: undefined, consentUrl: '/#/connect' } })
  const callApi = (browser, query, init?) => browser.send(`${fixture.testSite.url}/poppy/api/consent${query}`, init)

  test('shows a device request for its user code, and never for its storage id', async () => {
    const browser = createUserBrowser('login=ada')
    const { device_code, user_code } = (await startDeviceSignIn(fixture.createUser(), fixture.testSite)).body
    expect((await callApi(browser, `?user_code=${user_code}`)).body.request).toBe(hash(device_code))
    expect((await callApi(browser, `?request=${hash(device_code)}`)).body.error).toBe('request_expired')
  })

  test('returns no code for a second decision that differs from the first', async () => {
    const browser = createUserBrowser('login=ada')
    const { location } = await browser.send(createDirectRequest(fixture.createUser(), fixture.testSite).url)
    const { request, token } = (await callApi(browser, `?${location.split('?')[1]}`)).body
    const decide = async (scopes) => (await callApi(browser, '', { json: { request, token, scopes } })).body
    expect((await decide(['poppy:read'])).redirectTo).toContain('code=')
    expect((await decide([])).error).toBe('request_expired')
  })
})
