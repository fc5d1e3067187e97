import { describe, expect, test } from 'vitest'
import { hosts } from '../../support/hosts.ts'
import { send } from '../../support/site.ts'
import { useSite } from '../../support/suite.ts'
import { versions } from '../../support/wire-agent.ts'
import { createBrowser, getSiteCookieNames } from './browser.ts'

describe.each(hosts)('cookies that the site sets for an account on $name', (host) => {
  const suite = useSite(host, ({ app, site, kit }) => {
    // Mounted before the kit, and sets cookies as late as possible, like middleware that renews a login.
    const renewLogin = (request, response) => {
      const { writeHead } = response
      response.writeHead = (...parameters) => {
        if (request.user) response.appendHeader('Set-Cookie', `login=${request.user}`)
        return writeHead.apply(response, parameters)
      }
    }
    app.use(host.middleware(renewLogin), kit.tokenEndpoint(site), kit.verifier(site))
    app.use(
      kit.browserSession(site, {
        trust: 'any',
        loginCookies: ['login', { name: 'remember' }],
        allowedCookies: ['theme', 'remember'],
      }),
    )
    const setCookies = (_request, response) => {
      const values = ['remember=ada', 'remember.0=ada', 'theme=dark']
      response.setHeader('set-cookie', values.slice(0, 1))
      // The `cookies` package bypasses the response's own method in this way.
      Object.getPrototypeOf(response).setHeader.call(response, 'Set-Cookie', [...values, 'login=; Max-Age=0'])
    }
    app.route('GET', '/open', setCookies)
    app.route('GET', '/account', kit.requireScope(site, 'poppy:read', { optional: true }), setCookies)
  })

  test.each(versions)(
    'are never sent to a header caller, and login cookies are not sent to a browser, in $version',
    async (protocol) => {
      const user = protocol.newUser(suite.agents.addAgent(), suite.testSite)
      expect((await user.signIn('ada', ['poppy:read', 'poppy:browser-sign-in'])).cookies).toEqual([])
      expect((await user.refresh()).cookies).toEqual([])
      expect(await user.call('/account')).toMatchObject({ status: 200, cookies: ['login=; Max-Age=0'] })
      const browser = createBrowser(suite.testSite.url)
      expect(getSiteCookieNames(await browser.join(user))).toEqual([])
      expect(await browser.open('/account')).toMatchObject({
        status: 200,
        cookies: ['theme=dark', 'login=; Max-Age=0'],
      })
    },
  )

  test('are unchanged for non-agent requests, and for an agent without an account', async () => {
    const endUser = await send(`${suite.testSite.url}/account`, { headers: { cookie: 'login=ada' } })
    expect(getSiteCookieNames(endUser)).toEqual(['remember', 'remember.0', 'theme', 'login'])
    expect(getSiteCookieNames(await suite.v1().call('/open'))).toContain('theme')
  })
})
