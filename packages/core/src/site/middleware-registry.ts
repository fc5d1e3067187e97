import cluster from 'node:cluster'
import {
  ConfigError,
  type DocumentV1,
  type DocumentV01,
  type Extensions,
  type IssuerMetadata,
  isJsonObject,
} from '@poppy-kit/protocol'

/** The public name of a middleware factory. */
export type MiddlewareName =
  | 'adminConsole'
  | 'browserSession'
  | 'conversations'
  | 'createActivityLog'
  | 'csrfExempt'
  | 'defineOperation'
  | 'discovery'
  | 'externalIssuer'
  | 'mcp'
  | 'openApiGuard'
  // Reserves the name of one published OpenAPI document.
  | `openApiGuard ${string}`
  | 'operations'
  | 'operatorSignatures'
  | 'peopleOnly'
  | 'rateLimit'
  | 'requireApproval'
  | 'requireScope'
  | 'routeGuard'
  | 'signIn'
  | 'tasks'
  | 'tokenEndpoint'
  | 'unlessVetted'
  | 'verifier'

type DeepPartial<T> = T extends unknown[] ? T : T extends object ? { [K in keyof T]?: DeepPartial<T[K]> } : T

/** What one middleware adds to the discovery documents. Objects are merged and arrays are concatenated. */
export interface MetadataFragment {
  /** Properties of the draft 0.1 `poppy.json`. */
  '0.1'?: DeepPartial<DocumentV01>
  /** Properties of the 1.0 `poppy.json`. */
  '1.0'?: DeepPartial<DocumentV1>
  /** Properties of the authorization server metadata. */
  issuer?: DeepPartial<IssuerMetadata>
}

interface Registration {
  /** The middleware without which this one cannot work. */
  dependencies?: readonly MiddlewareName[]
  /** `persistent` state needs a configured store. `ephemeral` state needs one only in a cluster worker. */
  state?: 'ephemeral' | 'persistent'
}

/** Records which middleware is mounted and what it publishes, so that discovery advertises nothing else. */
export class MiddlewareRegistry {
  /** The OAuth issuer at which agents sign in, set by `tokenEndpoint` or `externalIssuer`. */
  issuer: string | undefined
  /** Increments on each change. A document built from the registry is cached until then. */
  revision = 0

  /** Whether the site was given a `store`. */
  readonly hasStore: boolean

  readonly #registrations = new Map<MiddlewareName, Registration>()
  readonly #fragments: ((origin: string) => MetadataFragment)[] = []
  readonly #validators: (() => unknown)[] = []
  #validatedRevision = 0
  #extensions: { revision: number; versions: Map<string, string[]> } | undefined

  constructor(hasStore: boolean) {
    this.hasStore = hasStore
  }

  register(name: MiddlewareName, registration: Registration = {}): void {
    const { state } = registration
    if (!this.hasStore && (state === 'persistent' || (state && cluster.isWorker))) {
      const requirement = state === 'persistent' ? 'must persist across restarts' : 'all cluster workers must share'
      throw new ConfigError(
        'store_required',
        `${name}() stores state that ${requirement}, but store is undefined. Pass createSite({ store }): fileStore(path) or redisStore(client), or memoryStore() in tests.`,
      )
    }
    this.#registrations.set(name, registration)
    this.revision++
  }

  has(name: MiddlewareName): boolean {
    return this.#registrations.has(name)
  }

  /** Throws if a dependency is missing. Middleware mounts in any order, so this runs at first use. */
  validate(): void {
    if (this.#validatedRevision === this.revision) return
    for (const [name, { dependencies = [] }] of this.#registrations) {
      const missing = dependencies.find((dependency) => !this.has(dependency))
      if (missing) throw new ConfigError('missing_step', `${name}() needs ${missing}(). Add app.use(${missing}(site)).`)
    }
    for (const validator of this.#validators) validator()
    this.#validatedRevision = this.revision
  }

  /** Adds a configuration check that must wait until all middleware is mounted. It throws a `ConfigError`. */
  addValidator(validator: () => unknown): void {
    this.#validators.push(validator)
    this.revision++
  }

  /** `createFragment` is called after all middleware is mounted, once for each of the company's origins. */
  addMetadata(createFragment: (origin: string) => MetadataFragment): void {
    this.#fragments.push(createFragment)
    this.revision++
  }

  /** Returns the versions of the extension `name` that the 1.0 document lists. All origins list the same. */
  getExtensionVersions(origin: string, name: string): string[] {
    if (this.#extensions?.revision !== this.revision) {
      const entries = Object.entries(this.getMetadata(origin)['1.0']?.extensions ?? {})
      const versions = new Map(entries.map(([key, listed = []]) => [key, listed.map(({ version }) => version)]))
      this.#extensions = { revision: this.revision, versions }
    }
    return this.#extensions.versions.get(name) ?? []
  }

  /** Returns the declared extensions that are listed at the same version (1.0 §3.3), or `undefined` if there is none. */
  getActiveExtensions(origin: string, declared: Extensions): Record<string, string> | undefined {
    if (declared.size === 0) return undefined
    const active = [...declared].filter(([name, version]) => this.getExtensionVersions(origin, name).includes(version))
    return active.length > 0 ? Object.fromEntries(active) : undefined
  }

  getMetadata(origin: string): MetadataFragment {
    const fragments = this.#fragments.map((createFragment) => createFragment(origin))
    return fragments.reduce<unknown>(mergeFragments, {}) as MetadataFragment
  }
}

function mergeFragments(base: unknown, addition: unknown): unknown {
  if (Array.isArray(base) && Array.isArray(addition)) return [...new Set([...base, ...addition])]
  if (!isJsonObject(base) || !isJsonObject(addition)) return addition ?? base
  const names = new Set([...Object.keys(base), ...Object.keys(addition)])
  return Object.fromEntries([...names].map((name) => [name, mergeFragments(base[name], addition[name])]))
}
