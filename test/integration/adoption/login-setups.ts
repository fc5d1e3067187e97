// The login setup of each application in apps/, and clients that simulate its users.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { createSite } from 'poppy-kit/express'
import { parseForm } from '../../support/consent.ts'
import { listen } from '../../support/hosts.ts'
import { createBrowser } from './browser.ts'
import { CLIENT_SECRET, startOpenidServer } from './openid-server.ts'

const ADA = { username: 'ada', password: 'demo' }
const REGION = /^ *\/\/ #region poppy\n([\s\S]*?)\n\s*\/\/ #endregion\n/gm

/** Returns the lines that Poppy adds to an application, the lines that they replace, and the original source. */
export function readApp(name) {
  const source = readFileSync(new URL(`apps/${name}.ts`, import.meta.url), 'utf8')
  const findReplacedLines = (text) => [...text.matchAll(/\/\/ was: (.*)/g)].map(([, line]) => line)
  const added = [...source.matchAll(REGION)].flatMap(([, lines]) => lines.split('\n'))
  const before = source.replace(REGION, (region) => `${findReplacedLines(region).join('\n')}\n`)
  return { added, replaced: findReplacedLines(source), before }
}

function importOriginalApp(name) {
  const directory = new URL('../../node_modules/.cache/', import.meta.url)
  const file = new URL(`${name}-before.mjs`, directory)
  mkdirSync(directory, { recursive: true })
  writeFileSync(file, readApp(name).before)
  return import(file.href)
}

/** `site` only provides the default URLs to the test agent, because the application does not export its own site. */
export async function startApp({ name, usesOpenid }, { before = false } = {}) {
  const { createApp } = await (before ? importOriginalApp(name) : import(`./apps/${name}.ts`))
  const { server, url, close } = await listen()
  const openid = usesOpenid ? await startOpenidServer() : undefined
  openid?.configure({ clients: [{ client_id: 'website', redirect_uris: [`${url}/callback`] }] })
  const app = createApp({ origin: url, trustedAgents: 'any', issuer: openid?.issuer, clientSecret: CLIENT_SECRET })
  server.on('request', app.callback?.() ?? app)
  const site = createSite({ name: 'Rooms', origin: url })
  return { url, app, site, close: () => Promise.all([close(), openid?.close(), site.close()]) }
}

/** Simulates a user, or an agent's browser, on a server-rendered site. */
export function createPageUser(url, { bookings }) {
  const browser = createBrowser(url)
  return {
    browser,
    logIn: async () => browser.submit(await browser.visit('/login'), ADA),
    /** Sends the CSRF token of the bookings page, if that has one. */
    async request({ method = 'GET', path, body }) {
      const page = method === 'POST' ? (await browser.open(bookings)).text : ''
      const hidden = page.includes('<form') ? Object.fromEntries(parseForm(page).fields) : {}
      return browser.open(path, { method, form: method === 'POST' ? { ...hidden, ...body } : undefined })
    },
    /** Starts logged out, approves the request, and returns the agent's callback URL. */
    async approve(link, scope) {
      const consent = await browser.submit(await browser.visit(link), ADA)
      return (await browser.submit(consent, { scope, decision: 'allow' }, { stopAt: '/back?' })).location
    },
    async disconnect(agent) {
      return browser.submit(await browser.visit('/poppy/agents'), { agent })
    },
  }
}

/** Simulates a user whose single-page app stores the token and renders consent from the JSON API. */
function createSpaUser(url) {
  const browser = createBrowser(url)
  const headers = {}
  const api = (path, json?) => browser.open(path, { json, headers })
  const endUser = {
    browser,
    async logIn() {
      headers.authorization = `Bearer ${(await api('/api/login', ADA)).body.token}`
    },
    request: ({ path, body }) => api(path, body),
    async approve(link, scopes) {
      const { location } = await browser.visit(link, { stopAt: '#/connect' })
      await endUser.logIn()
      const { request, token } = (await api(`/poppy/api/consent?${location.split('?')[1]}`)).body
      return (await api('/poppy/api/consent', { request, token, scopes })).body.redirectTo
    },
    async disconnect(agent) {
      return api('/poppy/api/agents', { agent, token: (await api('/poppy/api/agents')).body.token })
    },
  }
  return endUser
}

const PAGES = { createEndUser: createPageUser, greeting: '/', bookings: '/bookings', encoding: 'form', browsable: true }

export const loginSetups = [
  { ...PAGES, name: 'passport', bookings: '/account/bookings', secret: { method: 'POST', path: '/account/password' } },
  { ...PAGES, name: 'session-user', secret: { path: '/remember-me' } },
  { ...PAGES, name: 'koa-gate', secret: { path: '/settings/api-key' } },
  { ...PAGES, name: 'openid-connect', usesOpenid: true, secret: { path: '/token' } },
  {
    name: 'jwt-spa',
    createEndUser: createSpaUser,
    greeting: '/api/greeting',
    bookings: '/api/bookings',
    encoding: 'json',
    secret: { path: '/api/user' },
  },
]
