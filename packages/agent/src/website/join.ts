import { BROWSER_SCOPE, type Version } from '@poppy-kit/protocol'
import { createInvalidResponseError, createNotOfferedError, hasCode, PoppyError } from '../errors.ts'
import { isOnWebsite } from '../http/addresses.ts'
import { createJsonPost } from '../http/requests.ts'
import { discardBody } from '../http/transport.ts'
import { joinUrl } from '../http/urls.ts'
import { signBrowserAssertion } from '../oauth/jwts.ts'
import type { SessionContext } from '../session-context.ts'
import { type CallOptions, withAbortSignal } from '../time.ts'

/** An adapter for a browser that the agent controls, such as Playwright. Never the user's own browser. */
export interface BrowserDriver {
  /** Navigates at the top level, and returns the page's HTML. */
  open(url: string, options: CallOptions): Promise<string>
  /** Submits a top-level POST form from the current page, and waits for the navigation. */
  submit(url: string, fields: Record<string, string>, options: CallOptions): Promise<unknown>
}

/** Options of `session.join()`. */
export interface JoinOptions extends CallOptions {
  /** The URL to navigate to after the join. */
  returnTo?: string
}

/** The result of joining a browser to a Session. */
export interface Joined {
  /** The ID of the joined Session. */
  sessionId: string
  /** Whether the browser is signed in. In 1.0, this requires the `poppy:browser-sign-in` scope. */
  signedIn: boolean
}

const JOIN_FLOWS: Record<Version, typeof joinV1> = { '0.1': joinV01, '1.0': joinV1 }

export function resolveWebsiteUrl({ company, transport }: SessionContext, target: string | URL): URL {
  const url = transport.validateUrl(URL.parse(String(target), company.origin) ?? target)
  if (!isOnWebsite(url, company))
    throw new PoppyError(
      'unknown_destination',
      `The URL's host is ${url.host}; expected ${company.domain} or a subdomain.`,
    )
  return url
}

export async function joinBrowser(
  context: SessionContext,
  browser: BrowserDriver,
  options: JoinOptions,
): Promise<Joined> {
  const { company, transport } = context
  if (!company.browserEndpoint) throw createNotOfferedError(company, 'a browser session')
  transport.validateUrl(company.browserEndpoint)
  options.signal?.throwIfAborted()
  const returnTo = options.returnTo === undefined ? undefined : resolveWebsiteUrl(context, options.returnTo).href
  return JOIN_FLOWS[company.version](context, browser, company.browserEndpoint, {
    returnTo,
    signal: options.signal,
  })
}

/** The browser posts an assertion that identifies the Session (0.1 §5). */
async function joinV01(
  context: SessionContext,
  browser: BrowserDriver,
  endpoint: string,
  { returnTo = `${context.company.origin}/`, signal }: JoinOptions,
): Promise<Joined> {
  const { identity, userId, adapter, tokens, transport } = context
  // Only a token request reveals whether the Session is still active.
  await withAbortSignal(tokens.refresh(), signal)
  const { sessionId } = adapter
  const claims = { userId, sessionId, endpoint, returnTo }
  const assertion = await signBrowserAssertion(identity, claims, { now: transport.clock.now() })
  await browser.submit(endpoint, { assertion }, { signal })
  return { sessionId, signedIn: tokens.signedIn }
}

/** The browser fetches a code, the agent authorizes it in the Session, and the browser posts it back (1.0 §6). */
async function joinV1(
  { httpClient, tokens, adapter }: SessionContext,
  browser: BrowserDriver,
  endpoint: string,
  { returnTo, signal }: JoinOptions,
): Promise<Joined> {
  const code = readJoinCode(await browser.open(endpoint, { signal }))
  const request = createJsonPost(joinUrl(endpoint, 'authorize'), { code }, signal)
  let signedIn = tokens.scopes.includes(BROWSER_SCOPE)
  if (signedIn) {
    await httpClient.sendOrThrow(request).then(discardBody, (error) => {
      if (!hasCode(error, 'insufficient_scope', 'sign_in_required')) throw error
      signedIn = false
    })
  }
  if (!signedIn) discardBody(await httpClient.sendOrThrow({ ...request, audience: null }))
  await browser.submit(endpoint, { code }, { signal })
  if (returnTo) await browser.open(returnTo, { signal })
  return { sessionId: adapter.sessionId, signedIn }
}

const ENTITIES: Record<string, string> = { amp: '&', lt: '<', gt: '>', quot: '"', apos: "'" }

/** Returns the value of the `code` input of a 1.0 join page. */
export function readJoinCode(html: string): string {
  for (const [, tag = ''] of html.matchAll(/<input\s([^<>]{0,4096})>/gi)) {
    const found = tag.matchAll(/(?<![\w-])([\w-]+)\s*=\s*(?:"([^"]*)"|'([^']*)'|(\S+))/g)
    const attributes = new Map([...found].map(([, name = '', ...forms]) => [name.toLowerCase(), forms.join('')]))
    const value = attributes.get('name') === 'code' && attributes.get('value')
    if (!value) continue
    return value.replace(/&(?:#(x[\da-f]{1,4}|\d{1,5})|(amp|lt|gt|quot|apos));/gi, (entity, number, name) =>
      number ? String.fromCharCode(Number(`0${number}`)) : (ENTITIES[name] ?? entity),
    )
  }
  throw createInvalidResponseError('The join page has no field named code.')
}
