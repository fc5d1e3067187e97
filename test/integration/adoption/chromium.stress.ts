// Redirect chains through a login, under a real browser's rules for cookies and Content Security Policy.
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest'
import { hasChromium, launchChromium } from '../../support/chromium.ts'
import { createDirectRequest } from '../../support/consent.ts'
import { hosts } from '../../support/hosts.ts'
import { startSite } from '../../support/site.ts'
import { createUserV1, startAgentHost } from '../../support/wire-agent.ts'
import { loginSetups, startApp } from './login-setups.ts'
import { CLIENT_SECRET, startOpenidServer } from './openid-server.ts'

describe.skipIf(!hasChromium)('in Chromium, a logged-out user connects an agent', () => {
  let agents
  let chromium

  beforeAll(async () => {
    agents = await startAgentHost()
    chromium = await launchChromium()
  })
  afterAll(() => Promise.all([agents.close(), chromium.close()]))

  async function connect(testSite) {
    const request = createDirectRequest(createUserV1(agents.addAgent(), testSite), testSite, { scope: 'read' })
    const page = await chromium.newPage()
    await page.goto(request.url)
    // These login forms have no fields to type in.
    await page.locator('form').evaluate((form) => {
      form.insertAdjacentHTML('beforeend', '<input name="username" value="ada"><input name="password" value="demo">')
      form.submit()
    })
    await page.getByRole('button', { name: 'Allow' }).click()
    await page.waitForURL(/\/back\?/)
    return (await request.redeem(new URL(page.url()).searchParams.get('code'))).body
  }

  test.each(loginSetups.filter(({ browsable }) => browsable))('at the $name application', async (loginSetup) => {
    const testSite = await startApp(loginSetup)
    onTestFinished(testSite.close)
    expect(await connect(testSite)).toMatchObject({ scope: 'read' })
  })

  test('through oidcLogin, with the server on another site', async () => {
    const openid = await startOpenidServer()
    const [, host] = hosts
    const login = host.kit.oidcLogin({ issuer: openid.issuer, clientId: 'kit', clientSecret: CLIENT_SECRET })
    const mount = ({ app, site, kit }) => app.use(kit.tokenEndpoint(site), kit.signIn(site, { login }))
    const testSite = await startSite(host, mount, { hostname: 'localhost' })
    onTestFinished(() => Promise.all([testSite.close(), openid.close()]))
    openid.configure({ clients: [{ client_id: 'kit', redirect_uris: [`${testSite.url}/poppy/login/callback`] }] })
    expect(await connect(testSite)).toMatchObject({ scope: 'read' })
  })
})
