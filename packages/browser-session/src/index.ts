import {
  createRouter,
  defineHandler,
  type Endpoint,
  type Handler,
  type MetadataFragment,
  type RequestContext,
  SESSION_COOKIE,
  type SiteContext,
} from '@poppy-kit/core'
import { BROWSER_SCOPE, hasCapability, type Version } from '@poppy-kit/protocol'
import { verifier } from '@poppy-kit/verifier'
import { createAssertionEndpoint } from './assertion-v01.ts'
import { createJoinEndpoints } from './join-v1.ts'
import { checkLogout } from './logout-check.ts'
import { type BrowserSessionOptions, parseSettings, type Settings } from './options.ts'

export type { BrowserSessionOptions }

const ENDPOINT_FACTORIES: Record<Version, (site: SiteContext, settings: Settings) => Endpoint | Endpoint[]> = {
  '0.1': createAssertionEndpoint,
  '1.0': createJoinEndpoints,
}

/**
 * Lets an agent's browser join its Session, so that the website identifies it and enforces the same scopes as the API.
 *
 * @example
 * app.use(browserSession(site, { trust: ['agent.example'], loginCookies: ['connect.sid'] }))
 */
export function browserSession(site: SiteContext, options: BrowserSessionOptions): Handler {
  const settings = parseSettings(site, options)
  const { registry, versions } = site
  // Stored Sessions are started at the token endpoint.
  registry.register('browserSession', {
    state: 'ephemeral',
    dependencies: hasCapability(versions, 'storesSessions') ? ['tokenEndpoint'] : [],
  })
  registry.addMetadata((origin) => buildMetadata(site, settings, origin))

  const endpoints = versions.flatMap((version) => ENDPOINT_FACTORIES[version](site, settings))
  const router = createRouter(site, endpoints)
  // The Session replaces the browser's login on every page, even if no guard or verifier is mounted later.
  const authenticateCookie = verifier(site)
  function handleCookieRequest(ctx: RequestContext): ReturnType<Handler> {
    ctx.response.once('finish', () => checkLogout(ctx))
    return authenticateCookie(ctx)
  }
  return defineHandler(
    site,
    (ctx) => router(ctx) ?? (ctx.headers.cookie?.includes(SESSION_COOKIE) ? handleCookieRequest(ctx) : undefined),
  )
}

function buildMetadata(
  { urls, registry, versions }: SiteContext,
  { trustsNone }: Settings,
  origin: string,
): MetadataFragment {
  const joinsSignedIn = registry.has('signIn') && hasCapability(versions, 'hasBrowserScope')
  const description = `Open ${new URL(origin).host} signed in, limited to your other approvals.`
  return {
    '0.1': trustsNone ? undefined : { web: { browser_session_endpoint: urls.endpoint('browser', origin) } },
    '1.0': {
      web: { browser_session_endpoint: urls.endpoint('join', origin) },
      auth: joinsSignedIn ? { scopes: { [BROWSER_SCOPE]: description } } : undefined,
    },
    issuer: joinsSignedIn ? { scopes_supported: [BROWSER_SCOPE] } : undefined,
  }
}
