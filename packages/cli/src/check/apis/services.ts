import { randomUUID } from 'node:crypto'
import type { ApiDescription } from '@poppy-kit/agent'
import { getConversationEndpoint } from '../conversations/endpoint.ts'
import { type Company, createRecorder, joinUrl, limitItems, skipForNoSession } from '../runner/company.ts'
import { assertReachable } from '../runner/responses.ts'
import type { CallTarget, ProtocolEndpoint } from '../runner/targets.ts'
import { offersSignIn, VERSION_ADAPTERS } from '../runner/version-adapters.ts'
import { checkMcpServer } from './mcp.ts'
import { checkDescription, selectApiTargets } from './openapi.ts'
import { listRoutes } from './routes.ts'

/** Runs the checks of the listed services that need no credentials. */
export async function checkServices(
  company: Company,
): Promise<{ targets: CallTarget[]; mcpUrls: string[]; descriptions: ApiDescription[] }> {
  const mcpUrls: string[] = []
  const descriptions: ApiDescription[] = []
  const listing = { rule: ['D01-API-1', 'V1-API-1'] as const, check: 'Each listed API responds' }
  for (const entry of limitItems(company.document.apis ?? [], createRecorder(company, 'apis'), listing)) {
    const description = entry.type === 'openapi' && (await checkDescription(company, entry))
    if (description) descriptions.push(description)
    if (entry.type === 'mcp' && (await checkMcpServer(company, entry.url))) mcpUrls.push(entry.url)
  }
  const targets = [
    ...descriptions.flatMap((item) => selectApiTargets(company, item)),
    ...(await checkProtocolEndpoints(company)),
  ]
  if (offersSignIn(company)) {
    company.unverifiedSteps.add('permissions').add('website')
    const hasAccountRoute = descriptions.flatMap(listRoutes).some(({ scopeSets }) => scopeSets.length > 0)
    if (hasAccountRoute || mcpUrls.length > 0) company.unverifiedSteps.add('apis')
  }
  return { targets, mcpUrls, descriptions }
}

/** Records a skip for each service that was not called, so that its step is not reported as `done`. */
export function skipCalls(company: Company, targets: CallTarget[], mcpUrls: string[]): void {
  const steps = new Set([...targets.map(({ step }) => step), ...mcpUrls.map(() => 'apis' as const)])
  const check = { rule: ['D01-API-2', 'V1-API-2'] as const, check: 'Each listed service accepts a Session' }
  for (const step of steps) skipForNoSession(company, createRecorder(company, step), check)
}

/** Checks that each listed protocol endpoint is reachable, and returns the reachable ones as targets. */
async function checkProtocolEndpoints(company: Company): Promise<CallTarget[]> {
  const endpoints = [getConversationEndpoint(company), getOperationsEndpoint(company), getJoinEndpoint(company)]
  const targets: CallTarget[] = []
  for (const { rule, name, target } of endpoints.filter((endpoint) => endpoint !== undefined)) {
    const fix = 'Route that URL and the paths under it to the endpoint, or stop listing it.'
    await createRecorder(company, target.step).runCheck(
      { rule, check: `The ${name} endpoint responds`, fix },
      async () => {
        assertReachable(await company.context.httpClient.send(target.request), target.expectedError)
        targets.push({ ...target, access: 'session' })
      },
    )
  }
  return targets
}

function getOperationsEndpoint(company: Company): ProtocolEndpoint | undefined {
  const operations = VERSION_ADAPTERS[company.version].getOperationsEndpoint(company)
  if (!operations) return undefined
  const request = { url: joinUrl(operations.endpoint, randomUUID()) }
  const target = { step: 'apis', request, expectedError: 'operation_not_found', resource: operations.resource } as const
  return { rule: 'OP01-1', name: 'operations', target }
}

function getJoinEndpoint(company: Company): ProtocolEndpoint | undefined {
  const endpoint = VERSION_ADAPTERS[company.version].getJoinEndpoint(company)
  if (!endpoint) return undefined
  const request = { url: joinUrl(endpoint, 'authorize'), json: { code: randomUUID() } }
  return {
    rule: 'V1-JOIN-6',
    name: 'join authorization',
    target: { step: 'website', request, expectedError: 'invalid_request' },
  }
}
