import {
  type Endpoint,
  type EndpointHandler,
  emptyReply,
  Form,
  jsonReply,
  type Reply,
  type RequestContext,
  readJson,
} from '@poppy-kit/core'
import { ProtocolError, parseWire } from '@poppy-kit/protocol'
import { z } from 'zod'
import type { SignInContext } from '../context.ts'
import { lookUpUserCode, normalizeUserCode } from '../device/user-codes.ts'
import { getPagePath } from '../locations.ts'
import { createLoginRequiredError } from '../login.ts'
import { disconnectAgent, getConnections } from './connections.ts'
import type { Consent } from './consent.ts'
import { getConsent, submitDecision } from './consent.ts'
import {
  AGENTS_PURPOSE,
  getAccountName,
  getConsentPurpose,
  getLoggedInUser,
  isAppOrigin,
  type LoggedInUser,
  verifyFormSubmitter,
} from './logged-in-user.ts'

const consentSubmissionSchema = z.object({ request: z.string(), token: z.string(), scopes: z.array(z.string()) })
const appLoginSchema = z.object({ url: z.string() })
const disconnectSchema = z.object({ agent: z.string().min(1), token: z.string() })

/** The consent and connected-agents pages as JSON, for a single-page app that renders them itself. */
export function createJsonEndpoints(signIn: SignInContext): Endpoint[] {
  const { urls } = signIn.site
  // The endpoints have kind 'page' because they need the user's session, but their errors are JSON.
  const withJsonErrors =
    (handle: (signIn: SignInContext, ctx: RequestContext) => Promise<Reply>): EndpointHandler =>
    (ctx) =>
      handle(signIn, ctx).finally(() => {
        ctx.errorFormat = 'json'
      })
  return [
    {
      kind: 'page',
      path: urls.path('api/consent'),
      GET: withJsonErrors(handleGetConsent),
      POST: withJsonErrors(handlePostConsent),
    },
    {
      kind: 'page',
      path: urls.path('api/agents'),
      GET: withJsonErrors(handleListAgents),
      POST: withJsonErrors(handleDisconnect),
    },
    ...(signIn.appLogins
      ? [{ kind: 'page', path: urls.path('api/login'), POST: withJsonErrors(handleAppLogin) } as const]
      : []),
  ]
}

async function handleGetConsent(signIn: SignInContext, ctx: RequestContext): Promise<Reply> {
  return jsonReply(200, await findConsent(signIn, ctx, await requireLoggedInUser(signIn, ctx), new Form(ctx.query)))
}

async function findConsent(
  signIn: SignInContext,
  ctx: RequestContext,
  user: LoggedInUser,
  query: Form,
): Promise<Consent> {
  const enteredCode = query.get('user_code')
  const code = enteredCode && normalizeUserCode(enteredCode)
  const id = enteredCode ? code && (await lookUpUserCode(signIn, ctx, user.account, code)) : query.require('request')
  if (!id) throw new ProtocolError(400, 'invalid_user_code', 'user_code is incorrect or has expired.')
  return getConsent(signIn, ctx, user, id, code)
}

/** Passes the app's login to the kit's pages, and returns the URL of the page that the app's own URL refers to. */
async function handleAppLogin(signIn: SignInContext, ctx: RequestContext): Promise<Reply> {
  const { site, appLogins } = signIn
  const user = await requireLoggedInUser(signIn, ctx)
  const { origin } = ctx.headers
  if (origin !== undefined && !site.urls.origins.includes(origin) && !isAppOrigin(signIn, ctx, origin))
    throw new ProtocolError(403, 'access_denied', "The Origin header is neither the site's nor that of consentUrl.")
  const { url } = parseWire(appLoginSchema, await readJson(ctx), 'The body')
  const [query] = /(?<=[?&])(request|user_code)=[^&#]+/.exec(url) ?? []
  const consent = query ? await findConsent(signIn, ctx, user, new Form(query)) : undefined
  await appLogins?.create(ctx, {
    account: user.account,
    name: consent?.account.name ?? (await getAccountName(signIn, ctx, user)),
    purposes: consent ? [AGENTS_PURPOSE, getConsentPurpose(consent.request)] : [AGENTS_PURPOSE],
    userCode: consent?.userCode,
  })
  const path = getPagePath(site, consent ? 'consent' : 'agents', {
    ...(consent && { request: consent.request }),
    from: 'app',
  })
  // The cookie is host-only, so the page must be on this host. The Host header only selects a configured origin.
  const pageOrigin = site.urls.origins.find((candidate) => new URL(candidate).host === ctx.headers.host?.toLowerCase())
  return jsonReply(200, { redirectTo: new URL(path, pageOrigin ?? site.urls.origin).href })
}

async function handlePostConsent(signIn: SignInContext, ctx: RequestContext): Promise<Reply> {
  const submission = parseWire(consentSubmissionSchema, await readJson(ctx), 'The body')
  const user = await verifyFormSubmitter(signIn, ctx, getConsentPurpose(submission.request), submission.token)
  return jsonReply(200, (await submitDecision(signIn, user, submission)).result)
}

async function handleListAgents(signIn: SignInContext, ctx: RequestContext): Promise<Reply> {
  return jsonReply(200, await getConnections(signIn, ctx, await requireLoggedInUser(signIn, ctx)))
}

async function handleDisconnect(signIn: SignInContext, ctx: RequestContext): Promise<Reply> {
  const { agent, token } = parseWire(disconnectSchema, await readJson(ctx), 'The body')
  await disconnectAgent(signIn, ctx, agent, token)
  return emptyReply(204)
}

async function requireLoggedInUser(signIn: SignInContext, ctx: RequestContext): Promise<LoggedInUser> {
  const user = await getLoggedInUser(signIn, ctx)
  if (!user) throw createLoginRequiredError()
  return user
}
