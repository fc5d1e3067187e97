import { BROWSER_SCOPE, createAgent, type Session } from '@poppy-kit/agent'
import type { Version } from '@poppy-kit/protocol'
import { VERSION_PROFILES } from '@poppy-kit/protocol'
import { createPingRequest } from '../apis/mcp.ts'
import { type CheckContext, type Company, createRecorder } from '../runner/company.ts'
import { assertCheck, CheckRecorder, CheckSkipped } from '../runner/findings.ts'
import { createResponseFailure } from '../runner/responses.ts'
import { isReleaseCandidate, offersSignIn } from '../runner/version-adapters.ts'
import { checkRoutes, checkSignedOut } from './route-checks.ts'
import { type NamedRoute, selectRoutes } from './route-selection.ts'
import { type SignedInAgent, sendAs } from './signed-in-agent.ts'

/** Options of the checks that need a signed-in agent. */
export interface SignInCheckOptions {
  /** Signs `session` in with the developer's approval, requesting every scope. */
  authorize(session: Session): Promise<unknown>
  /** The version to sign in with. Defaults to the newest that offers sign-in. */
  version?: Version
  /** Routes to call in addition to the published GETs. No other write is sent. */
  routes?: NamedRoute[]
}

const SIGN_IN_CHECK = {
  rule: ['D01-DIRECT-1', 'V1-TOKEN-1'] as const,
  check: 'A user can sign an agent in',
  fix: "Log in and approve at the link. If the consent page does not recognize the login, mount the kit after the session middleware, and correct the preset's idKey or currentAccount.",
}

/** Signs in once, checks what the account can reach, and signs out, even if a check throws. */
export async function checkSignedIn(
  companies: Company[],
  context: CheckContext,
  options: SignInCheckOptions,
): Promise<void> {
  const { httpClient, identity, findings } = context
  const company = companies.findLast(
    (item) => offersSignIn(item) && !isReleaseCandidate(item) && (options.version ?? item.version) === item.version,
  )
  if (!company || !identity || httpClient.rateLimitResponse) {
    // A fault, not a skip: a run that was asked to sign in and did not must not succeed.
    new CheckRecorder(findings, 'permissions', options.version).recordCheck(
      { ...SIGN_IN_CHECK, fix: 'Complete steps 1, 2 and 4, and correct the other findings.' },
      `The checker found no usable sign-in${options.version ? ` in version ${options.version}` : ''}.`,
    )
    return
  }

  const agent = await createRecorder(company, 'permissions').runCheck(
    SIGN_IN_CHECK,
    async (): Promise<SignedInAgent> => {
      const client = createAgent({ identity, allow: { ...httpClient.allow, anyPath: true }, fetch: httpClient.fetch })
      const discovered = await client.discover(company.origin, { version: company.version })
      const [session, signedOutSession] = [await discovered.session('poppy-check'), await discovered.session()]
      await options.authorize(session)
      return { company, session, signedOutSession }
    },
  )
  if (!agent) return
  httpClient.resetLimits()
  try {
    const servedRoutes = await checkRoutes(agent, await selectRoutes(agent, options.routes ?? []))
    await checkMcpServers(agent)
    await checkBrowser(agent)
    await checkSignedOut(agent, servedRoutes)
    company.unverifiedSteps.clear()
  } finally {
    // `checkSignedOut` reports a failure to sign out.
    await agent.session.signOut().catch(() => {})
  }
}

async function checkMcpServers(agent: SignedInAgent): Promise<void> {
  const { company, session } = agent
  for (const { url } of session.company.apis.filter(({ type }) => type === 'mcp').slice(0, 5)) {
    await createRecorder(company, 'apis').runCheck(
      {
        rule: ['D01-MCP-1', 'V1-MCP-2'],
        check: `${url} accepts a signed-in agent`,
        fix: 'Issue a token for that resource at refresh, and accept it there.',
      },
      async () => {
        const response = await sendAs(agent, session, { ...createPingRequest(url), method: 'POST' })
        if (response.status === 401 || response.status === 403 || response.redirect)
          throw createResponseFailure(response)
      },
    )
  }
}

async function checkBrowser({ company, session }: SignedInAgent): Promise<void> {
  if (!session.company.browserEndpoint) return
  await createRecorder(company, 'website').runCheck(
    {
      rule: ['D01-WEB-7', 'V1-WEB-2'],
      check: "A signed-in agent's browser joins its Session",
      fix: 'Accept a signed-in Session at the join endpoint.',
    },
    async () => {
      if (VERSION_PROFILES[company.version].hasBrowserScope && !session.scopes.includes(BROWSER_SCOPE))
        throw new CheckSkipped(`The sign-in did not grant ${BROWSER_SCOPE}.`)
      assertCheck((await session.browse()).signedIn, 'The browser joined signed out.')
    },
  )
}
