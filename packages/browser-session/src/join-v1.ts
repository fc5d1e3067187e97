import {
  assumeAccount,
  authorize,
  type BrowserSession,
  consumeQuota,
  consumeSessionQuota,
  type Endpoint,
  emptyReply,
  getAddressQuota,
  isRevoked,
  type Reply,
  type RequestContext,
  readForm,
  readJson,
  redirectReply,
  type SiteContext,
  type Table,
  toBrowserConsumer,
  toEventSubject,
} from '@poppy-kit/core'
import { BROWSER_SCOPE, invalidRequest } from '@poppy-kit/protocol'
import { randomId, sha256 } from '@poppy-kit/protocol/node'
import { requireAuth } from '@poppy-kit/verifier'
import { parseCookie, stringifySetCookie } from 'cookie'
import { completeJoin } from './complete-join.ts'
import { explainJoinError, renderJoinPage } from './join-page.ts'
import type { Settings } from './options.ts'

/** A pending join, stored under the hash of its code. */
interface PendingJoin {
  /** The hash of the cookie that binds the code to the browser that received it. */
  cookieHash: string
  expiresAt: number
  /** The browser session to create. Set when the agent authorizes the code. */
  browser?: Omit<BrowserSession, 'seenAt'>
}

interface JoinContext {
  site: SiteContext
  settings: Settings
  joins: Table<PendingJoin>
}

const JOIN_COOKIE = '__Host-poppy_join'
// SameSite=Strict omits the cookie from cross-site posts, and the `__Host-` prefix prevents a sibling host from setting
// it.
const COOKIE_ATTRIBUTES = { path: '/', secure: true, httpOnly: true, sameSite: 'strict' } as const

/** The browser receives a code, the agent authorizes the code, and the browser submits it (1.0 §6). */
export function createJoinEndpoints(site: SiteContext, settings: Settings): Endpoint[] {
  const joinContext = { site, settings, joins: site.storage.table<PendingJoin>('join') }
  return [
    {
      kind: 'browser-join',
      path: site.urls.path('join'),
      GET: (ctx) => issueCode(joinContext, ctx),
      POST: (ctx) => submitCode(joinContext, ctx).catch((error) => explainJoinError(ctx, error)),
    },
    {
      kind: 'api',
      channel: 'web',
      path: site.urls.path('join/authorize'),
      POST: (ctx) => authorizeCode(joinContext, ctx),
    },
  ]
}

async function issueCode({ site, settings, joins }: JoinContext, ctx: RequestContext): Promise<Reply> {
  await consumeQuota(site, getAddressQuota(ctx, 'joinPagesPerMinute', settings.joinPagesPerMinute))
  const [code, cookie] = [randomId(24), randomId(24)]
  const maxAge = site.limits.codeSeconds
  const join = { cookieHash: sha256(cookie), expiresAt: Date.now() + maxAge * 1000 }
  await site.storeUsage.writeRecord(toBrowserConsumer(ctx), joins.change(sha256(code), join, maxAge * 1000))
  return renderJoinPage(ctx, code, {
    'Set-Cookie': stringifySetCookie({ name: JOIN_COOKIE, value: cookie, ...COOKIE_ATTRIBUTES, maxAge }),
    'Cross-Origin-Opener-Policy': 'same-origin',
  })
}

async function authorizeCode({ site, joins }: JoinContext, ctx: RequestContext): Promise<Reply> {
  const auth = await requireAuth(ctx, '1.0')
  const { caller, agentStatus, grantId } = auth
  const { code } = await readJson(ctx)
  if (typeof code !== 'string')
    throw invalidRequest('The body must be { "code": "..." }, with the code from the join page.')
  const signedIn = caller.account !== undefined
  if (signedIn) {
    authorize(auth, [BROWSER_SCOPE])
    await assumeAccount(ctx, auth)
  }
  await consumeSessionQuota(site, agentStatus, caller.account, toEventSubject(caller))
  const browser: PendingJoin['browser'] = {
    version: '1.0',
    clientId: caller.agent.id,
    agentName: caller.agent.name,
    userId: caller.userId as string,
    sessionId: caller.sessionId,
    grantId,
    scopes: [...auth.granted],
    sid: auth.sid,
    subagentId: caller.subagentId,
    extensions: [...auth.extensions],
    overridesLogin: signedIn,
    revision: agentStatus.revision,
  }
  await joins.update(
    sha256(code),
    (join) => {
      if (!join || join.browser)
        throw invalidRequest('The code is unknown, expired or already authorized. Load the join page again.')
      return { value: { ...join, browser }, ttlMs: join.expiresAt - Date.now() }
    },
    agentStatus.priority,
  )
  return emptyReply(204)
}

async function submitCode({ site, settings, joins }: JoinContext, ctx: RequestContext): Promise<Reply> {
  // The first submission consumes the code, even if it fails.
  const join = await joins.take(sha256((await readForm(ctx)).require('code')))
  const cookie = parseCookie(ctx.headers.cookie ?? '')[JOIN_COOKIE]
  if (!join) throw invalidRequest('The code is unknown, expired or already submitted. Load the join page again.')
  if (cookie === undefined || sha256(cookie) !== join.cookieHash)
    throw invalidRequest(
      `The code was issued to another browser: the ${JOIN_COOKIE} cookie is missing or does not match.`,
    )
  const { browser } = join
  if (!browser) throw invalidRequest('The agent must authorize the code before the browser submits it.')

  const agentStatus = await site.policy.requireAllowed(browser.clientId)
  const grant =
    browser.grantId && ((await site.grants.get(browser.grantId)) ?? (await site.grants.findSuccessor(browser.grantId)))
  if (isRevoked(agentStatus, browser.revision) || (browser.grantId && !grant))
    throw invalidRequest('The sign-in has been revoked.')
  await completeJoin(ctx, settings, browser, agentStatus, grant ? grant.account : undefined)
  return redirectReply(settings.landing, {
    'Set-Cookie': stringifySetCookie({ name: JOIN_COOKIE, value: '', ...COOKIE_ATTRIBUTES, maxAge: 0 }),
  })
}
