import helmet from 'helmet'
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest'
import { hasChromium, launchChromium } from '../support/chromium.ts'
import { createDirectRequest } from '../support/consent.ts'
import { hosts } from '../support/hosts.ts'
import { startSite } from '../support/site.ts'
import { startAgentHost } from '../support/wire-agent.ts'
import { ACCEPT, createToolCall, mountServer, parseHandlerView, TOOLS } from './server.ts'

/** Helmet's defaults, with the site's own CORS policy on `/mcp` and the manual's header on `/login`. */
function mount(parts) {
  const { app, site, kit, host } = parts
  const setSecurityHeaders = helmet()
  app.use(host.middleware((request, response) => setSecurityHeaders(request.req ?? request, response, () => {})))
  const handleSiteRoutes = (req, res) => {
    const { pathname } = new URL(req.url, site.urls.origin)
    if (pathname === '/login') {
      res.setHeader('Cross-Origin-Opener-Policy', 'unsafe-none')
      // The login drops the return path, so the kit resumes the sign-in from `/home`.
      return res.writeHead(303, { 'set-cookie': 'login=ada; Path=/', location: '/home' }).end()
    }
    if (pathname !== '/mcp') return undefined
    res.setHeader('Access-Control-Allow-Origin', '*').setHeader('Access-Control-Allow-Headers', '*, Authorization')
    return req.method === 'OPTIONS' && res.writeHead(204).end()
  }
  app.use(
    host.family === 'express'
      ? (req, res, next) => handleSiteRoutes(req, res) || next()
      : (ctx, next) => (handleSiteRoutes(ctx.req, ctx.res) ? Object.assign(ctx, { respond: false }) : next()),
  )
  app.use(kit.tokenEndpoint(site), kit.signIn(site, { loginUrl: '/login' }))
  app.use(kit.mcp(site, { description: 'Rooms', tools: TOOLS }))
  mountServer(parts)
}

describe.skipIf(!hasChromium)('an MCP client in a web page', () => {
  let browser
  let agents
  beforeAll(async () => {
    browser = await launchChromium()
    agents = await startAgentHost()
  })
  afterAll(() => Promise.all([browser.close(), agents.close()]))

  test.each(hosts)(
    "discovers, signs in through a popup and calls a tool, on $name behind Helmet's defaults",
    async (host) => {
      const testSite = await startSite(host, mount)
      const context = await browser.newContext()
      onTestFinished(() => context.close().then(testSite.close))
      const agent = agents.addAgent({ metadata: { jwks_uri: undefined, token_endpoint_auth_method: 'none' } })
      const servePage = (file, markup) =>
        agent.serve(file, (_, response) => response.writeHead(200, { 'content-type': 'text/html' }).end(markup))
      servePage('app', '<title>Client</title>')
      servePage('back', '<script>opener?.postMessage(location.search)</script>')
      const page = await context.newPage()
      await page.goto(new URL('app', agent.id).href)
      const fetchInPage = (url, init) =>
        page.evaluate(async ([target, options]) => ({ body: await (await fetch(target, options)).json() }), [url, init])

      // This header, which the SDK sends, causes a preflight.
      const getMetadata = async (url) =>
        (await fetchInPage(url, { headers: { 'mcp-protocol-version': '2026-07-28' } })).body
      const { authorization_servers } = await getMetadata(`${testSite.url}/.well-known/oauth-protected-resource/mcp`)
      const { token_endpoint } = await getMetadata(`${authorization_servers[0]}/.well-known/oauth-authorization-server`)
      const token = ({ session_id, ...form }) =>
        fetchInPage(token_endpoint, {
          method: 'POST',
          headers: { 'content-type': 'application/x-www-form-urlencoded' },
          body: new URLSearchParams({ client_id: agent.id, ...form }).toString(),
        })
      const request = createDirectRequest({ agent, token, start() {} }, testSite)

      const popupEvent = context.waitForEvent('page')
      await page.evaluate(`
      window.callbackQuery = new Promise((resolve) => addEventListener('message', ({ data }) => resolve(data)))
      void (window.popup = open(${JSON.stringify(request.url)}, 'sign-in', 'popup'))`)
      const allowButton = (await popupEvent).getByRole('button', { name: 'Allow' })
      await allowButton.waitFor()
      expect(await page.evaluate('popup.closed')).toBe(false)
      await allowButton.click()
      const { body } = await request.redeem(new URLSearchParams(await page.evaluate('callbackQuery')).get('code'))

      const response = await fetchInPage(`${testSite.url}/mcp`, {
        method: 'POST',
        headers: { ...ACCEPT, 'content-type': 'application/json', authorization: `Bearer ${body.access_token}` },
        body: JSON.stringify(createToolCall('bookings')),
      })
      expect(parseHandlerView(response).caller.account).toBe('ada')
    },
  )
})
