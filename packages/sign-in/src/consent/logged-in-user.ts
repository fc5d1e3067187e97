import { isValidFormPost, type Reply, type RequestContext } from '@poppy-kit/core'
import { ProtocolError, sanitizeLine } from '@poppy-kit/protocol'
import { deriveId, randomId } from '@poppy-kit/protocol/node'
import { authenticateRequest } from '@poppy-kit/verifier'
import type { SignInContext } from '../context.ts'
import type { AgentDisplayInfo } from '../options.ts'
import type { PageLogin } from '../page-logins.ts'

/** A logged-in user in one browser. */
export interface LoggedInUser {
  account: string
  /** The value of `browserCookie`. */
  browserSecret: string
  /** Set if a single-page app passed the login to the pages. */
  appLogin?: PageLogin
}

/** Rejects a request with agent credentials, even if it also has a login: the agent could approve its own access. */
export async function rejectAgentRequest(ctx: RequestContext): Promise<void> {
  if (await authenticateRequest(ctx)) {
    throw new ProtocolError(403, 'access_denied', "This page is for the user's own browser, and never an agent's.")
  }
}

/** Returns the value of `browserCookie`, and sets the cookie if the request has none. */
export function getOrCreateBrowserSecret({ browserCookie }: SignInContext, ctx: RequestContext): string {
  const existingSecret = browserCookie.read(ctx)
  if (existingSecret) return existingSecret
  const secret = randomId(32)
  browserCookie.set(ctx, secret)
  return secret
}

/**
 * Returns the logged-in user, if any. Throws for a request with agent credentials. A login that a single-page app
 * passed to the pages counts only if it was created for the form `purpose`, because it outlasts the app's logout.
 */
export async function getLoggedInUser(
  signIn: SignInContext,
  ctx: RequestContext,
  purpose?: string,
): Promise<LoggedInUser | undefined> {
  await rejectAgentRequest(ctx)
  const siteAccount = await signIn.login.account(ctx)
  const storedLogin = siteAccount === undefined && purpose ? await signIn.appLogins?.find(ctx) : undefined
  const appLogin = purpose && storedLogin?.purposes?.includes(purpose) ? storedLogin : undefined
  const account = siteAccount ?? appLogin?.account
  if (account === undefined) return undefined
  signIn.resumeCookie.clear(ctx)
  return { account, browserSecret: getOrCreateBrowserSecret(signIn, ctx), appLogin }
}

export async function redirectToLogin(
  { login, resumeCookie, settings }: SignInContext,
  ctx: RequestContext,
  returnTo: string,
  agent?: AgentDisplayInfo,
): Promise<Reply> {
  const reply = await login.begin(ctx, returnTo, agent)
  resumeCookie.set(ctx, returnTo, settings.limits.decisionSeconds)
  return reply
}

export async function getAccountName(
  { settings, login }: SignInContext,
  ctx: RequestContext,
  { account, appLogin }: LoggedInUser,
): Promise<string> {
  if (appLogin?.name) return appLogin.name
  const name = settings.accountName
    ? settings.accountName(ctx.frameworkRequest, account)
    : login.accountName?.(ctx, account)
  return sanitizeLine(String((await name) || account), 100)
}

/** The CSRF purpose of the connected-agents page. */
export const AGENTS_PURPOSE = 'disconnect'

/** Returns the CSRF purpose of the consent page of one authorization request. */
export function getConsentPurpose(requestId: string): string {
  return `consent ${requestId}`
}

/** Creates a CSRF token that is valid only for this `purpose`, browser and account. */
export function createCsrfToken({ browserSecret, account }: LoggedInUser, purpose: string): string {
  return deriveId('form', browserSecret, account, purpose)
}

/** Returns the user who submitted a form or its JSON equivalent, after checking its CSRF token and origin. */
export async function verifyFormSubmitter(
  signIn: SignInContext,
  ctx: RequestContext,
  purpose: string,
  token: string,
): Promise<LoggedInUser> {
  // A cross-site POST has no `browserCookie`. Setting a new one would invalidate the tokens of open forms.
  await rejectAgentRequest(ctx)
  const user = signIn.browserCookie.read(ctx) && (await getLoggedInUser(signIn, ctx, purpose))
  const isOtherOriginAllowed = (origin: string): boolean => isAppOrigin(signIn, ctx, origin)
  if (user && isValidFormPost(ctx, token, createCsrfToken(user, purpose), isOtherOriginAllowed)) return user
  throw new ProtocolError(403, 'stale_form', 'The form was not shown to this account in this browser.')
}

/** Whether `origin` is that of the request itself or of `consentUrl`. */
export function isAppOrigin({ settings }: SignInContext, ctx: RequestContext, origin: string): boolean {
  return ctx.getHeader('sec-fetch-site') === 'same-origin' || origin === URL.parse(settings.consentUrl ?? '')?.origin
}
