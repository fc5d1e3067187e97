import { once } from 'node:events'
import { createServer, type RequestListener } from 'node:http'
import type { AddressInfo } from 'node:net'
import type { Store } from 'poppy-kit'
import { ScopeError } from 'poppy-kit/agent'
import { createAgent, hostIdentity } from 'poppy-kit/agent/node'

/** Serves an application, and has an agent search, be rejected, sign in and read, in each version. */
export async function visit(
  createApp: (origin: string, store: Store) => RequestListener,
  store: Store,
  meanwhile?: (origin: string) => Promise<unknown>,
): Promise<unknown[]> {
  const server = createServer().listen(0, '127.0.0.1')
  await once(server, 'listening')
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`
  server.on('request', createApp(origin, store))
  const identity = await hostIdentity({ name: 'Errand' })
  const agent = createAgent({ identity, allow: { loopback: true } })

  const seen: unknown[] = []
  try {
    for (const version of ['0.1', '1.0'] as const) {
      const session = await (await agent.discover(origin, { version })).session('user')
      seen.push(await (await session.fetch('/rooms')).json())
      const rejection: unknown = await session.fetch('/bookings').catch((error: unknown) => error)
      if (!(rejection instanceof ScopeError)) throw new Error(`Expected a ScopeError, got ${rejection}`)
      const signIn = await session.signInDirect({ scopes: rejection.scopes })
      await signIn.finish(await consent(signIn.url))
      seen.push(rejection.code, await (await session.fetch('/bookings')).json())
    }
    await meanwhile?.(origin)
  } finally {
    server.closeAllConnections()
    server.close()
    await Promise.all([identity.close(), store.close()])
  }
  return seen
}

/** Allows what the consent page asks, as the person "ada". Returns where their browser is sent. */
async function consent(url: string): Promise<string> {
  const asked = await fetch(url, { headers: { cookie: 'login=ada' }, redirect: 'manual' })
  const getCookies = (response: Response) => response.headers.getSetCookie().map((line) => line.split(';')[0])
  const first = ['login=ada', ...getCookies(asked)].join('; ')
  const page = await fetch(new URL(asked.headers.get('location') ?? '', url), { headers: { cookie: first } })
  const markup = (await page.text()).replace(/&#(\d+);/g, (_, code) => String.fromCharCode(code))
  const form = new URLSearchParams({ decision: 'allow' })
  for (const [, name, value] of markup.matchAll(/<input[^>]*name="(.*?)"[^>]*value="(.*?)"/g)) form.append(name, value)
  const cookie = [first, ...getCookies(page)].join('; ')
  const action = new URL(/<form[^>]*action="(.*?)"/.exec(markup)?.[1] ?? '', page.url)
  const response = await fetch(action, { method: 'POST', body: form, headers: { cookie }, redirect: 'manual' })
  return response.headers.get('location') ?? ''
}
