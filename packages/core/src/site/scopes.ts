import {
  BROWSER_SCOPE,
  ConfigError,
  invalidScope,
  OFFLINE_SCOPE,
  type ScopeHint,
  STANDARD_SCOPES,
  VERSION_PROFILES,
  VERSIONS,
  type Version,
} from '@poppy-kit/protocol'

/** A scope's description for the consent page, optionally with its risk hints. */
export type ScopeDeclaration = string | { description: string; changes: ScopeHint['changes']; personalData: boolean }

/** A declared scope. */
export interface Scope {
  /** The declared name. */
  name: string
  /** The text for the consent page. */
  description: string
  /** The risk hints that 1.0 publishes. */
  hint?: ScopeHint
}

/** Published for a standard scope that declares no hint (0.1 §4.4, 1.0 §4.7). They do not affect sign-in. */
const STANDARD_HINTS = new Map<string, ScopeHint>([
  ['poppy:read', { changes: 'none', personal_data: true }],
  ['poppy:write', { changes: 'irreversible', personal_data: true }],
])

/** The scopes that a site declared. The application sees only the declared names, whichever alias an agent sends. */
export class Scopes {
  readonly declared: ReadonlyMap<string, Scope>
  readonly #namesByAlias = new Map<string, string>([[BROWSER_SCOPE, BROWSER_SCOPE]])

  constructor(declarations: Record<string, ScopeDeclaration> = STANDARD_SCOPES) {
    this.declared = new Map(
      Object.entries(declarations).map(([name, value]) => [name, parseScopeDeclaration(name, value)]),
    )
    for (const name of this.declared.keys()) {
      for (const version of VERSIONS) {
        const alias = this.toWireScope(name, version)
        if (alias !== name && this.declared.has(alias)) {
          throw new ConfigError(
            'scope_clash',
            `"${alias}" is the alias of the scope "${name}" in Poppy ${version}. Declare only one of the two.`,
          )
        }
        this.#namesByAlias.set(name, name).set(alias, name)
      }
    }
  }

  get names(): string[] {
    return [...this.declared.keys()]
  }

  /** Checks, at start, the scopes named in an option. */
  require(scopes: string | readonly string[]): string[] {
    const names = typeof scopes === 'string' ? [scopes] : [...scopes]
    const unknown = names.find((name) => !this.declared.has(name))
    if (unknown !== undefined) {
      throw new ConfigError(
        'unknown_scope',
        `Declare ${JSON.stringify(unknown)} in createSite({ scopes }), or use one of: ${this.names.join(', ')}.`,
      )
    }
    return names
  }

  /** The name of a scope on the wire. */
  toWireScope(name: string, version: Version): string {
    return VERSION_PROFILES[version].scopeAliases.get(name) ?? name
  }

  /** The scopes as a 1.0 `poppy.json` describes them, under `auth`. */
  describeV1(): { scopes?: Record<string, string>; scope_hints?: Record<string, ScopeHint> } {
    const byName = <T>(pick: (scope: Scope) => T | undefined): Record<string, T> | undefined => {
      const all = [...this.declared.values()].map((scope) => [this.toWireScope(scope.name, '1.0'), pick(scope)])
      const entries = all.filter(([, value]) => value !== undefined)
      return entries.length > 0 ? Object.fromEntries(entries) : undefined
    }
    return {
      scopes: byName(({ description }) => description),
      scope_hints: byName(({ name, hint }) => hint ?? STANDARD_HINTS.get(name)),
    }
  }

  /** Returns the declared name for a name or alias. */
  resolve(alias: string): string | undefined {
    return this.#namesByAlias.get(alias)
  }

  /**
   * Parses a `scope` parameter into a map from declared name to requested alias. Throws `invalid_scope` for a scope
   * that is not in `available`.
   */
  parse(parameter: string, available: readonly string[]): Map<string, string> {
    const requested = new Map<string, string>()
    for (const alias of parameter.split(' ')) {
      if (!alias || alias === OFFLINE_SCOPE) continue
      const name = this.resolve(alias)
      if (!name || !available.includes(name)) {
        throw invalidScope(
          `The scope ${alias.slice(0, 80)} is not available here. Available: ${available.join(' ') || 'none'}.`,
        )
      }
      requested.set(name, alias)
    }
    return requested
  }
}

function parseScopeDeclaration(name: string, value: ScopeDeclaration): Scope {
  // RFC 6749 §3.3.
  if (!/^[\x21\x23-\x5b\x5d-\x7e]+$/.test(name)) {
    throw new ConfigError(
      'invalid_scope_name',
      `Rename the scope ${JSON.stringify(name)}: use ASCII with no space or quote.`,
    )
  }
  if (name === OFFLINE_SCOPE || (name.startsWith('poppy:') && !Object.hasOwn(STANDARD_SCOPES, name))) {
    throw new ConfigError('invalid_scope_name', `Rename the scope "${name}": the protocol reserves it.`)
  }
  if (typeof value === 'string') return { name, description: value, hint: undefined }
  return { name, description: value.description, hint: { changes: value.changes, personal_data: value.personalData } }
}
