import { type ApiDescription, parseApiDescription } from '@poppy-kit/agent'
import type { ApiEntry } from '@poppy-kit/protocol'
import { type Company, createRecorder } from '../runner/company.ts'
import { assertCheck, formatValue } from '../runner/findings.ts'
import { createResponseFailure, followRedirects, isHtml } from '../runner/responses.ts'
import type { CallTarget } from '../runner/targets.ts'
import { offersSignIn } from '../runner/version-adapters.ts'
import { listRoutes } from './routes.ts'

const MAX_DESCRIPTION_BYTES = 16 * 1024 * 1024
const MAX_ACCOUNT_TARGETS = 5

export function checkDescription(company: Company, entry: ApiEntry): Promise<ApiDescription | undefined> {
  return createRecorder(company, 'apis').runCheck(
    {
      rule: ['D01-API-1', 'V1-API-1'],
      check: `${entry.url} is an OpenAPI description`,
      fix: 'Serve an OpenAPI 3 description there, as JSON or YAML, without authentication.',
    },
    async () => {
      const headers = { accept: 'application/json, */*;q=0.8' }
      const response = await followRedirects(company.context.httpClient, {
        url: entry.url,
        headers,
        maxBytes: MAX_DESCRIPTION_BYTES,
      })
      if (response.status !== 200 || isHtml(response)) throw createResponseFailure(response)
      const description = await parseApiDescription(response.text, response.url, entry)
      const { openapi } = description.document
      assertCheck(
        typeof openapi === 'string',
        `openapi is ${formatValue(openapi)}. Expected a string, such as "3.1.0".`,
      )
      assertCheck(/^3\.[012]\.\d/.test(openapi), `openapi is ${formatValue(openapi)}. Expected 3.0.x, 3.1.x or 3.2.x.`)
      for (const name of ['title', 'version']) {
        const value = Object(description.document.info)[name]
        assertCheck(typeof value === 'string', `info.${name} is ${formatValue(value)}. Expected a string.`)
      }
      return description
    },
  )
}

/** Selects GETs that require a scope and one public GET, among those whose parameters have known values. */
export function selectApiTargets(company: Company, description: ApiDescription): CallTarget[] {
  const { entry } = description
  const targets = listRoutes(description)
    .filter(({ method, url }) => method === 'GET' && url)
    .map(
      ({ url = '', scopeSets }): CallTarget => ({
        step: 'apis',
        request: { url },
        access: scopeSets.length > 0 ? 'account' : 'open',
        resource: entry.resource,
      }),
    )
  const { account = [], open = [] } = Object.groupBy(targets, ({ access }) => access)
  const selected = [...account.slice(0, offersSignIn(company) ? MAX_ACCOUNT_TARGETS : 0), ...open.slice(0, 1)]
  if (selected.length === 0) {
    const check = { rule: ['D01-API-2', 'V1-API-2'] as const, check: `The API of ${entry.url} accepts a Session` }
    createRecorder(company, 'apis').skipCheck(
      check,
      'It has no GET that a signed-out agent can call with no parameter.',
    )
  }
  return selected
}
