import { describe, expect, test } from 'vitest'
import { createBrowser } from '../integration/adoption/browser.ts'
import { hosts } from '../support/hosts.ts'
import { useSite } from '../support/suite.ts'

describe.each(hosts)('allowedCookies on $name', (host) => {
  const suite = useSite(host)

  async function receiveCookies(cookies, options = {}) {
    const testSite = await suite.another({}, ({ app, site, kit }) => {
      app.use(kit.tokenEndpoint(site), kit.browserSession(site, { trust: 'any', loginCookies: [], ...options }))
      app.route('GET', '/', kit.requireScope(site, 'poppy:read'), (_, res) => void res.setHeader('Set-Cookie', cookies))
    })
    const user = suite.v1(testSite)
    await user.signIn('ada', ['poppy:read', 'poppy:browser-sign-in'])
    const browser = createBrowser(testSite.url)
    await browser.join(user)
    return { cookies: (await browser.open('/')).cookies, warnings: await testSite.events('config.warning') }
  }

  test('an unlisted cookie is withheld, and reported without its value', async () => {
    const { cookies, warnings } = await receiveCookies([
      'remember_me=s3cret',
      'XSRF-TOKEN=1',
      '_csrf.sig=2',
      'nameless',
    ])
    expect(cookies).toEqual(['XSRF-TOKEN=1', '_csrf.sig=2'])
    expect(warnings).toMatchObject([{ code: 'cookie_withheld', message: expect.stringContaining('"remember_me"') }])
    expect(warnings[0].message).not.toContain('s3cret')
  })

  test('a listed cookie passes, and a login cookie is withheld without a warning', async () => {
    const options = { allowedCookies: ['theme'], loginCookies: ['sample-app:jwt'] }
    expect(await receiveCookies(['theme=dark', 'sample-app:jwt=1'], options)).toEqual({
      cookies: ['theme=dark'],
      warnings: [],
    })
  })

  test('a deletion passes without its value', async () => {
    const expires = 'Expires=Thu, 01 Jan 1970 00:00:00 GMT'
    const { cookies } = await receiveCookies(['a=1; Max-Age=0', `b=2; ${expires}`, `c=3; ${expires}; Max-Age=60`])
    expect(cookies).toEqual(['a=; Max-Age=0', `b=; ${expires}`])
  })
})
