import { checkServices, skipCalls } from './apis/services.ts'
import { checkOAuthEndpoints } from './oauth/endpoints.ts'
import { checkIssuerV01 } from './oauth/issuer-v01.ts'
import { checkSignIn } from './permissions/sign-in.ts'
import { type CompanyV01, createRecorder, getIdentityOrSkip } from './runner/company.ts'
import { CREDENTIALS_CHECK } from './sessions/calls.ts'
import { checkCallsV01, checkMcpTokensV01 } from './sessions/calls-v01.ts'
import { checkSessionsV01 } from './sessions/session-v01.ts'
import { checkWebsiteV01 } from './website/website-v01.ts'

/** Runs the draft 0.1 checks. Returns false if it stopped at a fault that agents cannot get past. */
export async function checkCompanyV01(company: CompanyV01): Promise<boolean> {
  if (!(await checkIssuerV01(company))) return false
  const { issuer, document } = company
  if (issuer && !(await checkOAuthEndpoints(company, issuer))) return false
  const { targets, mcpUrls } = await checkServices(company)

  const identity = issuer && getIdentityOrSkip(company, createRecorder(company, 'sessions'), CREDENTIALS_CHECK)
  const session = issuer && identity && (await checkSessionsV01(company, issuer, identity))
  if (session) {
    await checkCallsV01(company, session, targets)
    for (const url of mcpUrls) await checkMcpTokensV01(company, session, url)
  } else if (issuer) skipCalls(company, targets, mcpUrls)
  if (issuer) await checkSignIn(company, issuer, [])
  const endpoint = document.web?.browser_session_endpoint
  if (endpoint) await checkWebsiteV01(company, endpoint, session)
  return true
}
