import { InvalidArgumentError } from 'commander'
import { listRoutes } from '../apis/routes.ts'
import { createRecorder, limitItems } from '../runner/company.ts'
import type { RouteRequest, SignedInAgent } from './signed-in-agent.ts'

/** The value of a `--route` option. */
export interface NamedRoute {
  /** The HTTP method, in upper case. */
  method: string
  /** The path and query, relative to the site's origin. */
  path: string
  /** The JSON body. */
  json?: unknown
}

/** A route that the signed-in checks call. */
export interface SelectedRoute {
  /** The request, without credentials. */
  request: RouteRequest
  /** Each set of scopes that gives access. Empty for a public route, and undefined for one that is not published. */
  scopeSets: string[][] | undefined
}

const MAX_ROUTES = 75

/** Parses `[METHOD] /path [json]`. */
export function parseNamedRoute(text: string): NamedRoute {
  const [, method = 'GET', path, body] = /^\s*(?:([a-z]+)\s+)?(\/(?![/\\])\S*)\s*(.*)$/is.exec(text) ?? []
  const usage = new InvalidArgumentError(
    'Expected a method, a path and, for a write, an optional JSON body, such as: POST /bookings {"room":"loft"}',
  )
  if (!path || (body && /^(GET|HEAD)$/i.test(method))) throw usage
  try {
    return { method: method.toUpperCase(), path, json: body ? JSON.parse(body) : undefined }
  } catch {
    throw usage
  }
}

/** Returns the named routes and the published GETs. Records a skip for each other route that requires a scope. */
export async function selectRoutes(
  { company, session }: SignedInAgent,
  namedRoutes: NamedRoute[],
): Promise<SelectedRoute[]> {
  const recorder = createRecorder(company, 'apis')
  const check = { rule: ['D01-SCOPE-2', 'V1-ERR-3'] as const, check: 'Each published route enforces its scopes' }
  const descriptions = await recorder.runCheck(
    { ...check, check: 'The API descriptions can be read again', fix: 'Serve each listed description.' },
    () => session.company.describeApis(),
  )
  const published = (descriptions ?? []).flatMap(listRoutes)
  const remaining = new Set(published)
  const selected = namedRoutes.map(({ method, path, json }): SelectedRoute => {
    const url = new URL(path, company.origin)
    const matches = published.filter((route) => route.method === method && matchesTemplate(route.template, url))
    const route = matches.find(({ template }) => !template.includes('{')) ?? matches[0]
    if (route) remaining.delete(route)
    return { request: { method, url: url.href, json }, scopeSets: route?.scopeSets }
  })
  const omitted: string[] = []
  for (const { method, url, template, scopeSets } of remaining) {
    if (method === 'GET' && url) selected.push({ request: { method, url }, scopeSets })
    else if (scopeSets.length > 0) omitted.push(`${method} ${template.replace(company.origin, '')}`)
  }
  if (omitted.length > 0) {
    recorder.skipCheck(
      check,
      `These routes write, or have a parameter with no example: ${omitted.join(', ')}.`,
      `Name each that may be called, with real values, as in: --route '${omitted[0]}'`,
    )
  }
  return limitItems(selected, recorder, check, MAX_ROUTES)
}

function matchesTemplate(template: string, { origin, pathname }: URL): boolean {
  const [expected = [], actual = []] = [template, origin + pathname].map((url) => url.replace(/\/$/, '').split('/'))
  return (
    expected.length === actual.length &&
    expected.every((segment, index) => segment.includes('{') || segment === actual[index])
  )
}
