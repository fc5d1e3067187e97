import { once } from 'node:events'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import type { ClientMetadata } from '@poppy-kit/protocol'
import { PoppyError } from '../errors.ts'
import { type CallOptions, withAbortSignal } from '../time.ts'
import { clientMetadata, type Identity, keySet } from './identity.ts'
import { generateSigningKey, type SigningKey } from './keys.ts'

/** Options of {@link hostIdentity}. */
export interface HostOptions {
  /** The agent's display name on consent pages. */
  name?: string
  /** The signing key. The default is a new ES256 key. */
  key?: SigningKey
  /** Other keys to publish in the key set. */
  additionalKeys?: SigningKey[]
  /** Overrides properties of the published client metadata. */
  metadata?: Partial<ClientMetadata>
}

/** An identity whose documents and redirect URI are served on a loopback port. */
export interface HostedIdentity extends Identity {
  /** The URL of the hosted callback page. */
  readonly redirectUri: string
  /**
   * Resolves to the callback URL with this sign-in's `state`, whether the redirect happened before or after the call.
   */
  redirectFor(signIn: { state: string }, options?: CallOptions): Promise<string>
  /** Stops the server and rejects pending `redirectFor()` calls. */
  close(): Promise<void>
}

const MAX_BUFFERED_REDIRECTS = 100
const CALLBACK_PAGE = `<!doctype html><html lang="en"><meta name="viewport" content="width=device-width">
<meta name="color-scheme" content="light dark"><title>Back to your agent</title>
<main style="font: 1.1rem system-ui; margin: 20vh 1rem; text-align: center">
<h1>Back to your agent</h1><p>It has your answer. You can close this tab.</p></main>`

/**
 * Creates a temporary agent identity and serves its metadata, keys and callback page on a loopback port. Only a
 * company on the same machine can reach it.
 *
 * @example
 * const identity = await hostIdentity({ name: 'Errand' })
 * const agent = createAgent({ identity, allow: { loopback: true } })
 */
export async function hostIdentity({
  name = 'Test agent',
  key,
  additionalKeys = [],
  metadata,
}: HostOptions = {}): Promise<HostedIdentity> {
  const signingKey = key ?? (await generateSigningKey())
  const server = createServer().listen(0, '127.0.0.1')
  await once(server, 'listening')
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`
  const identity = { clientId: `${origin}/agent.json`, key: signingKey, redirectUri: `${origin}/callback` }
  const documents = new Map<string, unknown>([
    ['/agent.json', { ...clientMetadata(identity, { name, jwksUri: `${origin}/jwks.json` }), ...metadata }],
    ['/jwks.json', keySet(signingKey, ...additionalKeys)],
  ])
  const bufferedRedirects = new Map<string, string>()
  const pendingResolvers = new Map<string, (redirect: string | undefined) => void>()

  server.on('request', (request, response) => {
    const url = URL.parse(origin + request.url)
    const state = url?.pathname === '/callback' && url.searchParams.get('state')
    const document = url && documents.get(url.pathname)
    if (document) response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(document))
    else if (url && state) {
      const resolveRedirect = pendingResolvers.get(state)
      if (!resolveRedirect && bufferedRedirects.size >= MAX_BUFFERED_REDIRECTS)
        bufferedRedirects.delete(bufferedRedirects.keys().next().value as string)
      if (resolveRedirect) resolveRedirect(url.href)
      else bufferedRedirects.set(state, url.href)
      response.writeHead(200, { 'content-type': 'text/html; charset=utf-8', 'cache-control': 'no-store' })
      response.end(CALLBACK_PAGE)
    } else response.writeHead(404).end()
  })

  return {
    ...identity,
    async redirectFor({ state }, { signal } = {}) {
      const { promise: redirectPromise, resolve } = Promise.withResolvers<string | undefined>()
      if (bufferedRedirects.has(state) || !server.listening) resolve(bufferedRedirects.get(state))
      else pendingResolvers.set(state, resolve)
      bufferedRedirects.delete(state)
      const redirect = await withAbortSignal(redirectPromise, signal).finally(() => pendingResolvers.delete(state))
      if (!redirect) throw new PoppyError('closed', 'The identity was closed before it received the redirect.')
      return redirect
    },
    async close() {
      for (const resolveRedirect of pendingResolvers.values()) resolveRedirect(undefined)
      const closed = new Promise((resolve) => server.close(resolve))
      server.closeAllConnections()
      await closed
    },
  }
}
