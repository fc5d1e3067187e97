import type { SiteContext } from '@poppy-kit/core'
import { ConfigError, invalidRequest, isJsonObject, type JsonObject, ProtocolError } from '@poppy-kit/protocol'
import type { ScopesByName } from './options.ts'

/** The methods that a client needs to connect and to list the tools. None of them uses the account. */
const LIFECYCLE_METHODS: ScopesByName = {
  initialize: [],
  ping: [],
  'server/discover': [],
  'tools/list': [],
  'logging/setLevel': [],
  'notifications/*': [],
}

/** For each filter of `subscriptions/listen` that selects data, the method whose scopes it requires. */
const METHOD_BY_LISTEN_FILTER = { resourceSubscriptions: 'resources/subscribe', taskIds: 'tasks/get' }

/** Maps each JSON-RPC message to its required scopes. */
export class ScopeRules {
  /** Every scope that some rule names. */
  readonly scopes: string[]
  readonly #tools: Map<string, string[]>
  readonly #methods: Map<string, string[]>

  constructor(site: SiteContext, { tools, methods }: Record<'tools' | 'methods', ScopesByName>) {
    const invalidName = Object.keys(methods).find(
      (name) => name === 'tools/call' || !/^(?!tools\/\*)[^*]+(\/\*)?$/.test(name),
    )
    if (invalidName !== undefined) {
      throw new ConfigError(
        'invalid_option',
        `mcp: methods cannot contain ${JSON.stringify(invalidName)}. Name a method or a family such as "resources/*", and list tools under tools.`,
      )
    }
    const toScopeMap = (list: ScopesByName): Map<string, string[]> =>
      new Map(Object.entries(list).map(([name, scopes]) => [name, site.scopes.require(scopes)]))
    this.#tools = toScopeMap(tools)
    this.#methods = toScopeMap({ ...LIFECYCLE_METHODS, ...methods })
    const usedScopes = new Set([...this.#tools.values(), ...this.#methods.values()].flat())
    this.scopes = site.scopes.names.filter((name) => usedScopes.has(name))
  }

  /** Throws for a message that no rule covers. */
  getRequiredScopes(message: JsonObject): string[] {
    const { method, params } = message
    // The client's response to a request from the server.
    if (method === undefined && ('result' in message || 'error' in message)) return []
    if (typeof method !== 'string') throw invalidRequest(`method must be a string; received type ${typeof method}.`)
    if (method === 'subscriptions/listen') return this.#getListenScopes(Object(Object(params).notifications))
    if (method !== 'tools/call') return this.#findMethodScopes(method) ?? rejectUnlisted('method', method)
    const name = isJsonObject(params) ? params.name : undefined
    if (typeof name !== 'string')
      throw invalidRequest(`params.name of tools/call must be a string; received type ${typeof name}.`)
    return this.#tools.get(name) ?? this.#tools.get('*') ?? rejectUnlisted('tool', name)
  }

  #findMethodScopes(method: string): string[] | undefined {
    return this.#methods.get(method) ?? this.#methods.get(`${method.split('/', 1)[0]}/*`)
  }

  /** Like the GET stream that it replaces, `subscriptions/listen` needs no rule to report that a list has changed. */
  #getListenScopes(filters: JsonObject): string[] {
    const filterScopes = Object.entries(METHOD_BY_LISTEN_FILTER).flatMap(([name, method]) => {
      const filter = filters[name] ?? []
      if (Array.isArray(filter) && filter.length === 0) return []
      return this.#findMethodScopes(method) ?? rejectUnlisted('method', method)
    })
    return [...new Set([...(this.#findMethodScopes('subscriptions/listen') ?? []), ...filterScopes])]
  }
}

function rejectUnlisted(kind: string, name: string): never {
  throw new ProtocolError(
    403,
    'access_denied',
    `The ${kind} ${name.slice(0, 80)} is not among the ${kind}s that the site allows agents to call.`,
  )
}
