import type { GuardedRoute, SiteContext } from '@poppy-kit/core'
import { ConfigError } from '@poppy-kit/protocol'
import type { Description, Operation, Requirement } from './description.ts'
import type { OpenApiOptions } from './options.ts'
import { isSensitive } from './sensitive.ts'

/** Who may call an operation. With no `scopeSets` and `open: false`, it is closed to agents. */
export interface Access {
  /** Alternative scope sets. An agent that has every scope of one set acts as the account. */
  scopeSets: string[][]
  /** Whether other agents may call it anonymously. */
  open: boolean
}

const CLOSED: Access = { scopeSets: [], open: false }
const OPEN: Access = { scopeSets: [], open: true }

export function isClosed({ scopeSets, open }: Access): boolean {
  return !open && scopeSets.length === 0
}

/** Returns an operation's rows in the guarded route list: one per scope set, and none if it is public. */
export function listAccess(method: string, path: string, access: Access): GuardedRoute[] {
  if (isClosed(access)) return [{ method, path, access: 'refused', scopes: [] }]
  return access.scopeSets.map((scopes) => ({ method, path, access: access.open ? 'optional' : 'scoped', scopes }))
}

/** Returns a function that computes an operation's access from its security requirements and the options. */
export function createAccessResolver(
  site: SiteContext,
  { document, operations }: Description,
  options: OpenApiOptions,
): (operation: Operation) => Access {
  const parseScopeOption = (list: OpenApiOptions['operations'] = {}): [string, string[] | false][] =>
    Object.entries(list).map(([name, scopes]) => [name, scopes !== false && site.scopes.require(scopes)])
  const byMethod = new Map(parseScopeOption(options.scopes).map(([method, scopes]) => [method.toUpperCase(), scopes]))
  const scopeMap = new Map(parseScopeOption(options.scopeMap))
  const overrides = new Map(
    parseScopeOption(options.operations).map(([name, scopes]) => [
      findOperation(operations, 'operations', name),
      scopes,
    ]),
  )
  // A description without any security requirement does not say what is public, so `options.scopes` covers all
  // operations.
  const hasNoSecurity = operations.every(
    ({ security }) => !security?.some((schemes) => Object.keys(schemes).length > 0),
  )

  function getMethodAccess(operation: Operation): Access {
    const { method } = operation
    const scopes = byMethod.get(method) ?? (method === 'HEAD' && byMethod.get('GET'))
    return toAccess(scopes && !isSensitive(document, operation) && scopes)
  }

  /**
   * Returns the site's scopes that satisfy `requirement`. An agent has one credential, so it cannot satisfy two
   * schemes.
   */
  function mapRequirement(requirement: Requirement): string[] | undefined {
    const [names = [], ...otherSchemes] = Object.values(requirement)
    if (otherSchemes.length > 0) return undefined
    // `checkScopeNames` has rejected the names that are neither mapped nor declared.
    const mapped = names.map((name) => scopeMap.get(name) ?? [site.scopes.resolve(name)])
    return mapped.includes(false) ? undefined : [...new Set((mapped as string[][]).flat())]
  }

  return (operation) => {
    if (overrides.has(operation)) return toAccess(overrides.get(operation))
    const { security } = operation
    if (security === undefined) return hasNoSecurity && options.scopes ? getMethodAccess(operation) : OPEN
    const authenticated = security.filter((requirement) => Object.keys(requirement).length > 0)
    const open = authenticated.length === 0 || authenticated.length < security.length
    const mappedScopes = authenticated.map((requirement) => mapRequirement(requirement))
    const scopeSets = mappedScopes.filter((scopes): scopes is string[] => Boolean(scopes?.length))
    // `options.scopes` must never replace a scope that the operation names, such as an administrator scope.
    const namesScopes = authenticated.some(
      (requirement, index) => mappedScopes[index]?.length !== 0 && Object.values(requirement).flat().length > 0,
    )
    if (namesScopes || !mappedScopes.some(Boolean)) return { scopeSets, open }
    const rule = getMethodAccess(operation)
    return { scopeSets: rule.scopeSets, open: open || rule.open }
  }
}

/** Finds the operation that an option names, by `operationId` or by method and path. */
export function findOperation(operations: readonly Operation[], option: string, name: string): Operation {
  const asLabel = name.replace(/^\w+ /, (method) => method.toUpperCase())
  const [found, other] = operations.filter(({ id, label }) => id === name || label === asLabel)
  if (found && other) {
    throw new ConfigError(
      'unknown_operation',
      `openApiGuard's ${option} names ${JSON.stringify(name)}, which is the operationId of both ${found.label} and ` +
        `${other.label}. Use the method and path.`,
    )
  }
  if (found) return found
  throw new ConfigError(
    'unknown_operation',
    `openApiGuard's ${option} names ${JSON.stringify(name)}, which is not in the description. Use an operationId, or a ` +
      `method and path such as ${JSON.stringify(operations[0]?.label)}.`,
  )
}

function toAccess(scopes: string[] | false | undefined): Access {
  if (!scopes) return CLOSED
  return scopes.length > 0 ? { scopeSets: [scopes], open: false } : OPEN
}
