import {
  type AuthContext,
  type Awaitable,
  type CallOutcome,
  type HandlerResult,
  invalidToken,
  nextEventLoopTick,
  parseTokenPrefix,
  type RequestContext,
  SESSION_COOKIE,
  toAnonymousCaller,
  toEventSubject,
} from '@poppy-kit/core'
import { VERSION_PROFILES, type Version } from '@poppy-kit/protocol'
import { parseAuthorization } from './access-token.ts'
import { attachBrowserState } from './browser-state.ts'
import { verifyCookie } from './cookie.ts'
import { createMissingCredentialsError, createMissingSessionError } from './versions/missing-credentials.ts'
import { verifySessionRequest } from './versions/request-v1.ts'
import { verifyTokenRequest } from './versions/request-v01.ts'

/**
 * Authenticates the agent that sent a request. Returns `undefined` for a non-agent request, and throws if the
 * credentials are invalid. The result is cached in `ctx.auth`. It returns a promise only if it has credentials to
 * verify.
 */
export function authenticateRequest(ctx: RequestContext): Awaitable<AuthContext | undefined> {
  const { site } = ctx
  if (ctx.auth) return ctx.auth
  const dispatchedAuth = site.hooks.dispatchedAuth?.get(ctx.request)
  if (dispatchedAuth) return establishAuth(ctx, async () => dispatchedAuth)
  const { authorization, cookie } = ctx.headers
  if (ctx.headers['poppy-session'] !== undefined) return establishAuth(ctx, verifySessionRequest)
  if (authorization && parseTokenPrefix(parseAuthorization(authorization).token))
    return establishAuth(ctx, verifyTokenRequest)
  const hasCookie = cookie?.includes(SESSION_COOKIE) && !ctx.isCookieCleared && site.registry.has('browserSession')
  return hasCookie && !ctx.route?.ignoresCookie ? establishAuth(ctx, verifyCookie) : undefined
}

/** Calls `callback` with the result of {@link authenticateRequest}, synchronously if that is not a promise. */
export function withAuth<T>(
  ctx: RequestContext,
  callback: (auth: AuthContext | undefined) => Awaitable<T>,
): Awaitable<T> {
  const auth = authenticateRequest(ctx)
  return auth instanceof Promise ? auth.then(callback) : callback(auth)
}

/**
 * Requires header authentication, for the kit's own endpoints. Pass `endpointVersion` if only one version has the
 * endpoint.
 */
export async function requireAuth(ctx: RequestContext, endpointVersion?: Version): Promise<AuthContext> {
  const { site } = ctx
  const version = endpointVersion ?? (site.versions.length === 1 ? site.versions[0] : undefined)
  if (version && !VERSION_PROFILES[version].storesSessions && ctx.getHeader('poppy-session') === undefined)
    throw createMissingSessionError()
  const auth = await authenticateRequest(ctx)
  if (auth?.via !== 'header') throw createMissingCredentialsError(ctx)
  if (version && auth.caller.version !== version) {
    throw invalidToken(
      site,
      { version, route: auth.route },
      `This endpoint belongs to Poppy ${version}, but the request uses ${auth.caller.version}.`,
    )
  }
  return auth
}

/**
 * A guard's result for a non-agent request: it delegates to `otherwise`, the site's own login check. Without one, it
 * throws a 401 error if `requiresAccount` is true, and passes the request on if it is false.
 */
export function handleNonAgentRequest(
  ctx: RequestContext,
  { otherwise, requiresAccount }: { otherwise: unknown; requiresAccount: boolean },
): HandlerResult {
  if (otherwise) return { delegate: otherwise }
  if (requiresAccount) throw createMissingCredentialsError(ctx)
  return undefined
}

/** The status that nginx logs for a request whose client disconnected before the response. */
const STATUS_CLIENT_CLOSED = 499

type CredentialVerifier = (ctx: RequestContext) => Promise<AuthContext | undefined>

async function establishAuth(ctx: RequestContext, verify: CredentialVerifier): Promise<AuthContext | undefined> {
  const { site } = ctx
  site.registry.validate()
  await nextEventLoopTick()
  const auth = await (site.hooks.trace?.('verify', undefined, () => verify(ctx)) ?? verify(ctx))
  if (!auth) return undefined
  ctx.auth = auth
  ctx.setCaller(toAnonymousCaller(auth.caller))
  ctx.response.setHeader('Cache-Control', 'private, no-store')
  // A dispatched request of a joined browser needs that browser's session, such as its cart.
  if (auth.confirmation && auth.caller.channel === 'web')
    attachBrowserState(ctx, auth, await site.browserSessions.states.get(auth.caller.sessionId), false)
  else if (auth.via === 'header') ctx.isolation.detachSession(ctx, auth.caller.sessionId)
  // Clear any login that earlier middleware read from the cookies. Only a guard gives an agent access to an account.
  if ((ctx.headers.cookie !== undefined || site.login.loginHeader) && !auth.keepsOwnLogin)
    await ctx.isolation.actAs(ctx, undefined)
  if (site.events.hasListeners('call.allowed')) emitAllowedOnClose(ctx, auth)
  return auth
}

function emitAllowedOnClose(ctx: RequestContext, { site, caller }: AuthContext): void {
  const { method, path, response } = ctx
  response.on('close', () => {
    if (!ctx.isRejected)
      site.events.emit('call.allowed', {
        ...toEventSubject(caller),
        ...ctx.mcp,
        method,
        path,
        status: response.headersSent ? response.statusCode : STATUS_CLIENT_CLOSED,
        durationMs: ctx.durationMs,
        outcome: getOutcome(ctx),
      })
  })
}

function getOutcome({ response, outcome }: RequestContext): CallOutcome {
  // An event stream normally ends when its client disconnects.
  if (!response.writableEnded && !String(response.getHeader('content-type')).startsWith('text/event-stream'))
    return 'aborted'
  return outcome ?? (response.statusCode < 400 ? 'completed' : 'failed')
}
