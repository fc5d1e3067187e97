import { vi } from 'vitest'
import { listen } from './hosts.ts'

export const SCOPES = {
  'poppy:read': 'See your bookings',
  'poppy:write': 'Book and cancel rooms',
  invoices: 'Download invoices',
}

/** Tests make far more agents than one domain may in a minute. */
const HIGH_LIMITS = { newAgentsPerMinute: 100_000, firstFetchesPerMinute: 100_000 }

/**
 * Starts a site on one host, over a real socket. `mount({ app, site, kit, host, echo })` adds its middleware and routes.
 *
 * The site's own login is the cookie `login=<account>`, read into `user` on `req` or `ctx`. Accounts in `banned` are
 * rejected by `actAs`. `options` go to `createSite`, and may be a function of the server's URL.
 */
export async function startSite(host, mount, options = {}) {
  const { hostname, ...input } = typeof options === 'function' ? {} : options
  const { server, url, close } = await listen(undefined, hostname)
  const chosen = typeof options === 'function' ? options(url) : input
  const banned = new Set()
  const events = []
  const site = host.kit.createSite({
    name: 'Rooms',
    origin: url,
    scopes: SCOPES,
    store: host.kit.memoryStore(),
    currentAccount: (request) => request.user,
    actAs(request, account) {
      request.user = account
      return !banned.has(account)
    },
    ...chosen,
    limits: { ...HIGH_LIMITS, ...chosen.limits },
  })
  site.on('*', (event) => events.push(event))

  const app = host.createApp()
  app.use(
    host.middleware((request) => {
      request.user = /(?:^|; )login=([^;]+)/.exec(request.headers.cookie ?? '')?.[1]
    }),
  )
  /** A handler that tells what the application saw. */
  const echo = (request) => {
    const caller = host.getCaller(request)
    return { caller: caller ? { ...caller, scopes: [...caller.scopes] } : null, user: request.user ?? null }
  }
  await mount({ app, site, kit: host.kit, host, echo })
  server.on('request', app.listener())

  return {
    url,
    server,
    site,
    banned,
    errors: app.errors,
    /** The events so far, of one type or of all. */
    async events(type?) {
      await new Promise(setImmediate)
      site.events.flush()
      return events.filter((event) => !type || event.type === type)
    },
    async close() {
      await site.close()
      await close()
    },
  }
}

/** Sends a request, follows no redirect, and reads the response. `form` and `json` are bodies. */
export async function send(url, { form, json, ...init } = {}) {
  const defined = (object) => Object.entries(object ?? {}).filter(([, value]) => value !== undefined)
  const body = form
    ? new URLSearchParams(Array.isArray(form) ? form : defined(form))
    : json
      ? JSON.stringify(json)
      : init.body
  const headers = new Headers(json ? { 'content-type': 'application/json' } : {})
  for (const [name, value] of defined(init.headers)) headers.set(name, value)
  const response = await fetch(url, {
    redirect: 'manual',
    ...init,
    method: init.method ?? (body ? 'POST' : 'GET'),
    body,
    headers,
  })
  const text = await response.text()
  return {
    status: response.status,
    headers: response.headers,
    text,
    body: text && response.headers.get('content-type')?.includes('json') ? JSON.parse(text) : undefined,
    challenge: response.headers.get('www-authenticate'),
    cookies: response.headers.getSetCookie(),
  }
}

/** Moves the clock on, for the site and the agents alike. It is put back after each test. */
export function advanceClock(seconds) {
  const to = Date.now() + seconds * 1000
  if (!vi.isFakeTimers()) vi.useFakeTimers({ toFake: ['Date'] })
  vi.setSystemTime(to)
}
