import {
  claimJtis,
  consumeSessionQuota,
  createReplayClaim,
  deriveUserId,
  type Endpoint,
  getIssuerClientId,
  type Reply,
  type RequestContext,
  readForm,
  redirectReply,
  type SiteContext,
  toSessionEventSubject,
} from '@poppy-kit/core'
import {
  BROWSER_ASSERTION_TYPE,
  invalidRequest,
  isSameOrSubdomain,
  parseSecureUrl,
  ValidationError,
  VERSION_PROFILES,
} from '@poppy-kit/protocol'
import {
  checkLifetime,
  decodeHeader,
  decodeJwt,
  getStringClaim,
  getTimeClaim,
  type Jwt,
  requireType,
} from '@poppy-kit/protocol/node'
import { completeJoin } from './complete-join.ts'
import type { Settings } from './options.ts'

const MAX_LIFETIME_SECONDS = 60

/** The endpoint to which an agent's browser posts a signed assertion that identifies its Session (0.1 §5). */
export function createAssertionEndpoint(site: SiteContext, settings: Settings): Endpoint {
  return { kind: 'browser-join', path: site.urls.path('browser'), POST: (ctx) => handleAssertion(ctx, settings) }
}

async function handleAssertion(ctx: RequestContext, settings: Settings): Promise<Reply> {
  const { site } = ctx
  const jwt = decodeJwt((await readForm(ctx)).require('assertion'), 'The browser assertion', site.limits)
  const header = decodeHeader(jwt, VERSION_PROFILES['0.1'].algorithms, site.limits)
  requireType(jwt, header, BROWSER_ASSERTION_TYPE)
  const website = site.urls.website(ctx.headers.host)
  const audience = site.urls.endpoint('browser', website)
  if (jwt.claims.aud !== audience)
    throw new ValidationError(`The browser assertion's aud must be the one string ${audience}`)
  getTimeClaim(jwt, 'iat')
  const jtiClaims = {
    jti: getStringClaim(jwt, 'jti'),
    validUntil: checkLifetime(jwt, MAX_LIFETIME_SECONDS, site.limits),
  }
  const returnTo = parseReturnUrl(site, jwt, website)
  const clientId = getIssuerClientId(jwt)
  const userId = deriveUserId(clientId, getStringClaim(jwt, 'sub'))
  if ((await settings.isTrusted(clientId)) !== true) {
    throw new ValidationError(
      'This site does not accept browser assertions from this agent. Use the Poppy 1.0 join, which is open to all agents.',
    )
  }

  const agentStatus = await site.policy.requireAllowed(clientId)
  const { agent } = await site.agentCache.verify(ctx, agentStatus, jwt, header)
  await claimJtis(site, [createReplayClaim(jwt, agentStatus.agentKey, jtiClaims, invalidRequest)], agentStatus.priority)
  const session = await site.sessions.require(getStringClaim(jwt, 'session_id'), agentStatus, userId)
  ctx.eventFields = toSessionEventSubject(session)
  const grant = session.grantId === undefined ? undefined : await site.grants.get(session.grantId)

  await consumeSessionQuota(site, agentStatus, grant?.account, ctx.eventFields)
  const browser = {
    version: '0.1',
    clientId,
    agentName: agent.name,
    userId,
    sessionId: session.id,
    grantId: grant?.id,
    overridesLogin: true,
    revision: agentStatus.revision,
  } as const
  await completeJoin(ctx, settings, browser, agentStatus, grant?.account)
  return redirectReply(returnTo)
}

function parseReturnUrl(site: SiteContext, jwt: Jwt, website: string): string {
  const { hostname, port } = new URL(website)
  const url = parseSecureUrl(getStringClaim(jwt, 'return_to'), site.urls.local)
  // Draft 0.1 treats a domain with and without `www.` as the same (§3.1).
  if (url?.port === port && (isSameOrSubdomain(url.hostname, hostname) || `www.${url.hostname}` === hostname))
    return url.href
  throw new ValidationError(`The browser assertion's return_to must be an HTTPS URL on ${hostname} or a subdomain.`)
}
