import { createPingRequest } from './apis/mcp.ts'
import { checkServices, skipCalls } from './apis/services.ts'
import { checkTasksV1 } from './discovery/tasks-v1.ts'
import { checkOAuthEndpoints } from './oauth/endpoints.ts'
import { checkIssuerV1 } from './oauth/issuer-v1.ts'
import { checkScopesDescribed } from './permissions/scopes-v1.ts'
import { checkSignIn } from './permissions/sign-in.ts'
import { type CompanyV1, createRecorder, getIdentityOrSkip, getSessionAudience } from './runner/company.ts'
import { CheckFailure } from './runner/findings.ts'
import type { CallTarget } from './runner/targets.ts'
import { CREDENTIALS_CHECK, isCredentialError } from './sessions/calls.ts'
import { checkCallsV1 } from './sessions/calls-v1.ts'
import { type SessionV1, startSessionV1 } from './sessions/session-v1.ts'
import { checkWebsiteV1 } from './website/website-v1.ts'

/** Runs the 1.0 checks. Returns false if it stopped at a fault that agents cannot get past. */
export async function checkCompanyV1(company: CompanyV1): Promise<boolean> {
  const scopes = await checkIssuerV1(company)
  if (!scopes) return false
  const { issuer, document } = company
  if (issuer) await checkOAuthEndpoints(company, issuer)
  const { targets, mcpUrls, descriptions } = await checkServices(company)
  if (scopes.length > 0) checkScopesDescribed(company, scopes, descriptions)

  const identity = getIdentityOrSkip(company, createRecorder(company, 'sessions'), CREDENTIALS_CHECK)
  const session = identity && (await startSessionV1(identity, getSessionAudience(company), company.wireVersion))
  if (session) {
    const mcpTargets = mcpUrls.map(
      (url): CallTarget => ({ step: 'apis', request: createPingRequest(url), access: 'open' }),
    )
    const listed = [...targets, ...mcpTargets]
    await checkCallsV1(company, session, listed.length > 0 ? listed : await getHomePageTargets(company, session))
  } else skipCalls(company, targets, mcpUrls)
  if (issuer) await checkSignIn(company, issuer, scopes)
  const endpoint = document.web?.browser_session_endpoint
  if (endpoint) await checkWebsiteV1(company, endpoint, session)
  if (document.tasks) await checkTasksV1(company, document.tasks.endpoint, session, descriptions)
  return true
}

/** Returns the home page if it verifies Sessions, which is optional for a site with only pages (1.0 §5.2). */
async function getHomePageTargets(company: CompanyV1, session: SessionV1): Promise<CallTarget[]> {
  const { context, origin } = company
  const request = { url: `${origin}/`, headers: { accept: 'text/html' } }
  const forged = await session.signRequest(request, { session: { key: session.unknownKey } })
  const verifies = await context.httpClient.send(forged).then(isCredentialError, (error) => {
    if (!(error instanceof CheckFailure)) throw error
    createRecorder(company, 'sessions').skipCheck(CREDENTIALS_CHECK, error.message, error.fix)
    return false
  })
  return verifies ? [{ step: 'sessions', request, access: 'open', isPage: true }] : []
}
