import type { ApiDescription } from '@poppy-kit/agent'
import { isJsonObject, type JsonObject } from '@poppy-kit/protocol'

/** An operation of an OpenAPI description, as the checks need it. */
export interface PublishedRoute {
  /** The HTTP method, in upper case. */
  method: string
  /** The absolute URL, with its `{parameters}` unexpanded. */
  template: string
  /** The URL to request. Undefined if a required parameter has no example. */
  url: string | undefined
  /** Each set of scopes that gives access. Empty if a signed-out agent has access. */
  scopeSets: string[][]
}

/** Descriptions can have many thousands of operations. */
const MAX_ROUTES = 2000

export function listRoutes({ document, operations }: ApiDescription): PublishedRoute[] {
  const paths = new Map<string, unknown>(Object.entries(Object(document.paths)))
  return operations.slice(0, MAX_ROUTES).map(({ method, url: template }) => {
    // The path is the longest suffix of the URL that the description has.
    const suffixes = [...template.matchAll(/\//g)].map(({ index }) => template.slice(index))
    const item = Object(paths.get(suffixes.find((suffix) => paths.has(suffix)) ?? ''))
    const { security = document.security ?? [], parameters } = Object(item[method.toLowerCase()])
    const scopeSets = [security].flat().map((requirement) => Object.values(Object(requirement)).flat().map(String))
    const declared = [parameters, item.parameters].flat().map((parameter) => resolveReference(document, parameter))
    const isOpen = scopeSets.some((scopes) => scopes.length === 0)
    return { method, template, url: expandTemplate(document, template, declared), scopeSets: isOpen ? [] : scopeSets }
  })
}

/** Follows one local `$ref`. Returns an empty object for anything that is not an object. */
function resolveReference(document: JsonObject, node: unknown): JsonObject {
  const { $ref } = Object(node)
  const target =
    typeof $ref === 'string'
      ? $ref
          .split('/')
          .slice(1)
          .reduce((parent: unknown, name) => Object(parent)[name], document)
      : node
  return isJsonObject(target) ? target : {}
}

function expandTemplate(document: JsonObject, template: string, parameters: JsonObject[]): string | undefined {
  let url = template
  const query = new URLSearchParams()
  for (const parameter of parameters.filter(({ required }) => required)) {
    const schema = resolveReference(document, parameter.schema)
    const value = [parameter.example, schema.example, schema.examples, schema.default, schema.enum]
      .flat()
      .find((item) => ['string', 'number', 'boolean'].includes(typeof item))
    if (value === undefined) return undefined
    if (parameter.in === 'path') url = url.replace(`{${parameter.name}}`, encodeURIComponent(String(value)))
    else if (parameter.in === 'query') query.set(String(parameter.name), String(value))
    else return undefined
  }
  if (url.includes('{')) return undefined
  return query.size > 0 ? `${url}?${query}` : url
}
