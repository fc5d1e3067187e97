import { type Form, type SiteContext, targetsMcpServers } from '@poppy-kit/core'
import { invalidRequest, isLoopbackHost, isPrivateUseUri, ProtocolError, type Version } from '@poppy-kit/protocol'
import type { SignInContext } from '../context.ts'
import { appendQuery } from '../locations.ts'
import type { DirectRequest } from '../request-repository.ts'
import { checkResources, negotiateScopes, type RequestingClient } from '../scope-negotiation.ts'

/** A client whose `redirect_uri` has been validated. */
export interface RedirectableClient extends RequestingClient {
  redirectUri: string
}

/** Whether a version accepts a loopback `redirect_uri` on a public site, and with any port (RFC 8252 §7.3). */
const ALLOWS_NATIVE_APP_REDIRECT: Readonly<Record<Version, boolean>> = { '0.1': false, '1.0': true }
const MAX_STATE_LENGTH = 2048
const SHA256_PATTERN = /^[\w-]{43}$/

/** Validates `redirect_uri`. Until it is valid, errors must be displayed, not redirected (RFC 6749 §4.1.2.1). */
export function checkRedirectUri(site: SiteContext, client: RequestingClient, form: Form): RedirectableClient {
  const redirectUri = form.require('redirect_uri')
  const { redirectUris } = client.agent
  const isExactMatch = redirectUris.includes(redirectUri)
  const isLoopback = isLoopbackRedirect(redirectUri)
  // A native app listens on an ephemeral port, so the port of a loopback URI may differ (RFC 8252 §7.3).
  const isListed =
    isExactMatch || (isLoopback && redirectUris.some((uri) => removePort(uri) === removePort(redirectUri)))
  if (!isListed)
    throw invalidRequest(
      `redirect_uri is ${quoteParameter(redirectUri)}; expected an exact match of one of the redirect_uris in the client metadata.`,
    )
  const isStrictMatch = isExactMatch && (!isLoopback || site.urls.local)
  const versions = client.versions.filter((version) => isStrictMatch || ALLOWS_NATIVE_APP_REDIRECT[version])
  if (versions.length === 0)
    throw invalidRequest(
      `redirect_uri is ${quoteParameter(redirectUri)}; protocol version 0.1 requires an HTTPS URI that exactly matches one of redirect_uris.`,
    )
  return { ...client, versions, redirectUri }
}

/** Formats a parameter for an error message. Pages display it, so spaces are encoded to keep out injected prose. */
function quoteParameter(value = ''): string {
  return `"${value.slice(0, 100).replace(/[^!#-~]/g, (character) => encodeURIComponent(character.toWellFormed()))}"`
}

/** Whether `uri` opens an app on the user's device (RFC 8252 §7.1, §7.3). */
export function isNativeAppRedirect(uri: string): boolean {
  return isLoopbackRedirect(uri) || isPrivateUseUri(uri)
}

function isLoopbackRedirect(uri: string): boolean {
  const url = URL.parse(uri)
  return url?.protocol === 'http:' && isLoopbackHost(url.hostname)
}

function removePort(uri: string): string {
  return uri.replace(/^(http:\/\/(?:[\w.-]+|\[::1\])):\d{1,5}(?=[/?]|$)/, '$1')
}

/** Parses the remaining parameters of an authorization request, from a PAR body or a query string. */
export async function parseDirectRequest(
  signIn: SignInContext,
  offeredScopes: readonly string[],
  client: RedirectableClient,
  form: Form,
): Promise<DirectRequest> {
  if (form.get('request'))
    throw new ProtocolError(400, 'request_not_supported', 'The request parameter (a request object) is not supported.')
  if (form.require('response_type') !== 'code') {
    throw new ProtocolError(
      400,
      'unsupported_response_type',
      `response_type is ${quoteParameter(form.get('response_type'))}; expected code.`,
    )
  }
  if ((form.get('response_mode') ?? 'query') !== 'query')
    throw invalidRequest(`response_mode is ${quoteParameter(form.get('response_mode'))}; expected query.`)
  const challenge = form.require('code_challenge')
  if (form.get('code_challenge_method') !== 'S256' || !SHA256_PATTERN.test(challenge)) {
    throw invalidRequest(
      `PKCE requires code_challenge_method S256 and a code_challenge of 43 base64url characters; received ${quoteParameter(form.get('code_challenge_method'))} and ${challenge.length} characters.`,
    )
  }
  const jkt = form.get('dpop_jkt')
  if (jkt && !SHA256_PATTERN.test(jkt))
    throw invalidRequest(
      `dpop_jkt is ${quoteParameter(jkt)}; expected a SHA-256 JWK thumbprint of 43 base64url characters.`,
    )
  const state = form.get('state')
  if (state !== getValidState(form))
    throw invalidRequest(`state has ${Buffer.byteLength(state ?? '')} bytes; expected at most ${MAX_STATE_LENGTH}.`)
  checkResources(signIn.site, form)
  const scopes = await negotiateScopes(signIn, client, 'direct', offeredScopes, form.get('scope'))
  const { redirectUri } = client
  const targetsMcp = targetsMcpServers(signIn.site, form) || undefined
  return {
    ...signIn.requests.buildRequest(client, scopes),
    method: 'direct',
    redirectUri,
    state,
    challenge,
    jkt,
    targetsMcp,
  }
}

/** Returns the first `state` parameter, unless it is empty or exceeds `MAX_STATE_LENGTH`. */
export function getValidState(form: Form): string | undefined {
  const [state] = form.getAll('state')
  return state && Buffer.byteLength(state) <= MAX_STATE_LENGTH ? state : undefined
}

/** Every authorization response includes `iss`, which prevents mix-up attacks (RFC 9207). */
export function buildCallbackUrl(
  site: SiteContext,
  { redirectUri, state }: Pick<DirectRequest, 'redirectUri' | 'state'>,
  parameters: Record<string, string>,
): string {
  return appendQuery(new URL(redirectUri).href, { ...parameters, state, iss: site.urls.issuer })
}
