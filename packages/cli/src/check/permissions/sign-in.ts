// Sign-ins are started but never completed, so no account is modified.
import { randomBytes, randomUUID } from 'node:crypto'
import { type Identity, parseDeviceAuthorization } from '@poppy-kit/agent'
import { type IssuerMetadata, isSameOrSubdomain } from '@poppy-kit/protocol'
import { ALLOW_AGENT_FIX, type Company, createRecorder, getIdentityOrSkip, INVALID_ORIGIN } from '../runner/company.ts'
import { assertCheck, CheckFailure, CheckSkipped, formatValue } from '../runner/findings.ts'
import type { HttpResponse } from '../runner/http-client.ts'
import { createClientAuth, getClientAudience } from '../runner/oauth-client.ts'
import {
  assertReachable,
  assertRejected,
  createResponseFailure,
  describeResponse,
  getCookieHeader,
  parseJsonResponse,
} from '../runner/responses.ts'
import { getSignInTypes, VERSION_ADAPTERS } from '../runner/version-adapters.ts'

const UNKNOWN_SCOPE = 'poppy-check-no-such-scope'
const SIGN_IN_ROUTE_FIX = 'Route that URL to the sign-in, or publish the URL at which it is served.'

/** Checks the sign-in endpoints. `listedScopes` is for 1.0; draft 0.1 lists scopes per sign-in type. */
export async function checkSignIn(company: Company, issuer: IssuerMetadata, listedScopes: string[]): Promise<void> {
  const recorder = createRecorder(company, 'permissions')
  const { direct, device, directScopes, deviceScopes, mediatedEndpoint } = getSignInTypes(company, issuer)
  if (mediatedEndpoint !== undefined) {
    await recorder.runCheck(
      { rule: 'D01-MED-1', check: 'The mediated endpoint responds', fix: SIGN_IN_ROUTE_FIX },
      async () => assertReachable(await company.context.httpClient.send({ url: mediatedEndpoint, json: {} })),
    )
  }
  const hasPage = direct && (await checkAuthorizationPage(company, issuer.authorization_endpoint as string))
  if (!hasPage && !device) return

  const check = { rule: ['D01-SCOPE-5', 'V1-SCOPE-1'] as const, check: 'Invalid sign-in requests are rejected' }
  const identity = getIdentityOrSkip(company, recorder, check)
  if (!identity) return
  if (!company.context.isAgentAuthenticated)
    return recorder.skipCheck(check, 'The site did not authenticate the agent.')
  if (hasPage) await checkRedirects(company, issuer, identity, (directScopes ?? listedScopes)[0])
  if (device) await checkDevice(company, issuer, identity, (deviceScopes ?? listedScopes)[0])
}

function checkAuthorizationPage(company: Company, url: string): Promise<boolean | undefined> {
  const { httpClient } = company.context
  return createRecorder(company, 'permissions').runCheck(
    { rule: ['D01-DISC-8', 'V1-META-8'], check: 'authorization_endpoint responds', fix: SIGN_IN_ROUTE_FIX },
    async () => {
      // This is a browser page, so HTML and a redirect to a login are both valid.
      const response = await httpClient.send({ url, headers: { accept: 'text/html' } })
      if (response.status === 404 || response.status === 405 || response.status >= 500)
        throw createResponseFailure(response)
      if (response.status !== 200) return true
      const unknownPage = await httpClient.send({
        url: new URL(`/${randomUUID()}`, url).href,
        headers: { accept: 'text/html' },
      })
      if (unknownPage.status === 200 && unknownPage.text === response.text)
        throw createResponseFailure(response, 'a page that differs from the catch-all page')
      return true
    },
  )
}

async function checkRedirects(
  company: Company,
  issuer: IssuerMetadata,
  identity: Identity,
  scope = UNKNOWN_SCOPE,
): Promise<void> {
  const recorder = createRecorder(company, 'permissions')
  const requestAuthorization = (overrides: Record<string, string>): Promise<HttpResponse> => {
    const url = new URL(issuer.authorization_endpoint as string)
    const pkce = { code_challenge: randomBytes(32).toString('base64url'), code_challenge_method: 'S256' }
    const query = {
      response_type: 'code',
      client_id: identity.clientId,
      state: 'poppy-check',
      scope,
      ...pkce,
      ...overrides,
    }
    for (const [name, value] of Object.entries(query)) url.searchParams.set(name, value)
    return company.context.httpClient.send({ url: url.href, headers: { accept: 'text/html' } })
  }
  await recorder.runCheck(
    {
      rule: ['D01-DIRECT-1', 'V1-DIRECT-2'],
      check: 'The site does not redirect to an unlisted redirect_uri',
      fix: "Compare it with the agent's redirect_uris first, and show an error page if it is not among them.",
    },
    async () => {
      // An unknown scope causes an immediate error redirect, without a login.
      const response = await requestAuthorization({ redirect_uri: `${INVALID_ORIGIN}/back`, scope: UNKNOWN_SCOPE })
      assertCheck(response.redirect?.origin !== INVALID_ORIGIN, describeResponse(response))
    },
  )
  const { redirectUri } = identity
  const check = {
    rule: ['D01-DIRECT-4', 'V1-DIRECT-3'] as const,
    check: 'A redirect to the agent has iss and state',
    fix: `Add iss=${issuer.issuer} and the request's state to every redirect, errors too (RFC 9207).`,
  }
  await recorder.runCheck(check, async () => {
    if (!redirectUri) throw new CheckSkipped('The identity has no redirect_uri.')
    const { redirect } = await requestAuthorization({ redirect_uri: redirectUri, scope: UNKNOWN_SCOPE })
    if (!redirect?.href.startsWith(redirectUri))
      throw new CheckSkipped('The site redirects to an agent only after user interaction.')
    const { iss, state } = Object.fromEntries(redirect.searchParams)
    assertCheck(
      iss === issuer.issuer && state === 'poppy-check',
      `iss is ${formatValue(iss)}, and state is ${formatValue(state)}.`,
    )
  })
  if (redirectUri && !issuer.require_pushed_authorization_requests)
    await checkConsentPage(company, () => requestAuthorization({ redirect_uri: redirectUri }))
}

/** Follows the first redirect of a valid sign-in request, unless it leaves the company's domain or returns to the agent. */
async function checkConsentPage(company: Company, openSignInLink: () => Promise<HttpResponse>): Promise<void> {
  const { httpClient, identity } = company.context
  await createRecorder(company, 'permissions').runCheck(
    {
      rule: ['D01-DIRECT-1', 'V1-DIRECT-1'],
      check: 'Sign-in leads to a page that exists',
      fix: "Serve the consent page at that URL. With the kit, correct signIn's consentUrl, or remove it to use the built-in page.",
    },
    async () => {
      const response = await openSignInLink()
      const { redirect } = response
      if (!redirect || !isSameOrSubdomain(redirect.hostname, new URL(company.origin).hostname)) return
      // A device link that drops its user code leads to the login page, not to the consent page.
      if (response.url.searchParams.has('user_code') && !redirect.searchParams.has('user_code')) return
      if (identity?.redirectUri && redirect.href.startsWith(identity.redirectUri)) return
      const cookie = redirect.origin === response.url.origin ? getCookieHeader(response) : undefined
      const page = await httpClient.send({ url: redirect.href, headers: { accept: 'text/html', cookie } })
      assertCheck(page.status !== 404, describeResponse(page))
    },
  )
}

async function checkDevice(
  company: Company,
  issuer: IssuerMetadata,
  identity: Identity,
  scope: string | undefined,
): Promise<void> {
  const recorder = createRecorder(company, 'permissions')
  const url = issuer.device_authorization_endpoint as string
  const { mayRejectListedScope, restrictsVerificationHost } = VERSION_ADAPTERS[company.version]
  const requestDeviceCode = async (scope: string): Promise<HttpResponse> => {
    const auth = await createClientAuth(identity, getClientAudience(company.version, issuer, url))
    const response = await company.context.httpClient.send({ url, form: { scope, ...auth } })
    if (response.error === 'invalid_client' || response.error === 'unauthorized_client')
      throw new CheckSkipped(describeResponse(response), ALLOW_AGENT_FIX)
    return response
  }
  await recorder.runCheck(
    {
      rule: ['D01-SCOPE-5', 'V1-SCOPE-1'],
      check: 'An unknown scope is rejected',
      fix: 'Respond with 400 invalid_scope.',
    },
    async () => assertRejected(await requestDeviceCode(UNKNOWN_SCOPE), [400], 'invalid_scope'),
  )
  const verificationUrl = await recorder.runCheck(
    {
      rule: ['D01-DEVICE-1', 'V1-DEVICE-1'],
      check: 'Device sign-in returns a code and a link',
      fix: 'Respond as specified in RFC 8628 §3.2.',
    },
    async () => {
      if (!scope) throw new CheckSkipped('The site lists no scope to request.')
      const response = await requestDeviceCode(scope)
      if (response.error === 'invalid_scope' && mayRejectListedScope) throw new CheckSkipped(describeResponse(response))
      const device = parseDeviceAuthorization(parseJsonResponse(response))
      if (!restrictsVerificationHost) return device.verificationUriComplete
      const allowedHosts = [issuer.issuer, company.origin].map((siteUrl) => new URL(siteUrl).hostname)
      for (const link of [device.verificationUri, device.verificationUriComplete ?? device.verificationUri]) {
        const host = URL.parse(link)?.hostname ?? ''
        if (allowedHosts.some((siteUrl) => isSameOrSubdomain(host, siteUrl))) continue
        throw new CheckFailure(
          `The host of the verification URI is ${formatValue(host)}.`,
          "Put it on the issuer's host or the company's domain.",
        )
      }
      return device.verificationUriComplete
    },
  )
  if (verificationUrl)
    await checkConsentPage(company, () =>
      company.context.httpClient.send({ url: verificationUrl, headers: { accept: 'text/html' } }),
    )
}
