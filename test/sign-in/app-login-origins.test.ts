import { describe, expect, test } from 'vitest'
import { hosts } from '../support/hosts.ts'
import { sendRaw } from '../support/raw-request.ts'
import { useSiteFixture } from './support.ts'

describe.each(hosts)("a single-page app's login on $name", (host) => {
  const fixture = useSiteFixture(host, {
    origin: 'https://rooms.example',
    otherOrigins: ['https://www.rooms.example'],
    signIn: { loginUrl: undefined, consentUrl: '/#/connect' },
    currentAccount: () => 'ada',
  })

  test.each([
    ['WWW.rooms.example', 'https://www.rooms.example'],
    ['other.example', 'https://rooms.example'],
  ])('with the Host header %s, continues at %s', async (hostHeader, expectedOrigin) => {
    const options = { method: 'POST', json: { url: '/' }, headers: { host: hostHeader } }
    const { body } = await sendRaw(fixture.testSite.url, '/poppy/api/login', options)
    expect(new URL(body.redirectTo).origin).toBe(expectedOrigin)
  })
})
