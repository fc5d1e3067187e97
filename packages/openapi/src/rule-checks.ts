import type { SiteContext } from '@poppy-kit/core'
import { ConfigError, sanitizeLine } from '@poppy-kit/protocol'
import { findOperation } from './access.ts'
import type { Description, Operation } from './description.ts'
import type { OpenApiOptions } from './options.ts'

/** Throws one error that lists every scope that an agent would need and that is neither declared nor mapped. */
export function checkScopeNames(site: SiteContext, { operations }: Description, options: OpenApiOptions): void {
  const overridden = new Set(
    Object.keys(options.operations ?? {}).map((name) => findOperation(operations, 'operations', name)),
  )
  const isKnown = (name: string): boolean =>
    Object.hasOwn(options.scopeMap ?? {}, name) || site.scopes.declared.has(site.scopes.resolve(name) ?? '')
  const firstUses = new Map<string, string>()
  for (const { security = [], jsonPointer } of operations.filter((operation) => !overridden.has(operation))) {
    // No agent satisfies two schemes at once, so their scopes do not matter.
    const names = security.map(Object.values).flatMap((lists) => (lists.length === 1 ? lists[0] : []))
    for (const name of names) if (!isKnown(name)) firstUses.getOrInsert(name, jsonPointer)
  }
  if (firstUses.size === 0) return
  throw new ConfigError(
    'unknown_scope',
    'The OpenAPI description requires scopes that the site does not have. Declare each in createSite({ scopes }), or ' +
      "give it an entry in openApiGuard's scopeMap: one of the site's scopes, or false to deny it to agents.\n" +
      [...firstUses]
        .map(([name, jsonPointer]) => `  ${sanitizeLine(`${JSON.stringify(name)}, first at ${jsonPointer}`, 1000)}\n`)
        .join(''),
  )
}

/** Warns of options that have no effect. They open nothing, so the site still starts. */
export function warnOfUnusedRules(
  site: SiteContext,
  { operations }: Description,
  { scopes, scopeMap = {} }: OpenApiOptions,
): void {
  const scopeNames = new Set(operations.flatMap(listRequiredScopes).flat())
  const unusedNames = Object.keys(scopeMap).filter((name) => !scopeNames.has(name))
  if (unusedNames.length > 0) {
    site.warn(
      'openapi_unused_scope_map',
      `openApiGuard's scopeMap has ${JSON.stringify(unusedNames)}, which no operation requires. Correct or remove them.`,
    )
  }
  if (!scopes) return
  const methods = Object.keys(scopes).map((method) => method.toUpperCase())
  const hasSecurity = operations.some((operation) => listRequiredScopes(operation).length > 0)
  const isCovered = (operation: Operation): boolean =>
    (methods.includes(operation.method) || (operation.method === 'HEAD' && methods.includes('GET'))) &&
    (hasSecurity
      ? listRequiredScopes(operation).some((names) => names.every((name) => isMappedToNoScope(scopeMap, name)))
      : operation.security === undefined)
  if (operations.some(isCovered)) return
  site.warn(
    'openapi_unused_scopes',
    `openApiGuard's scopes applies to no operation: each ${methods.join(' or ')} operation is public (security: []) or ` +
      'names its own scopes. If middleware checks the login, declare that in the description (@Security in tsoa, ' +
      "@ApiBearerAuth in NestJS), or give those operations scopes in openApiGuard's operations. Otherwise remove scopes.",
  )
}

export function warnOfOmittedMappings(site: SiteContext, { omittedMappings = [] }: Description): void {
  if (omittedMappings.length === 0) return
  site.warn(
    'openapi_dangling_mapping',
    `The published OpenAPI document omits each discriminator.mapping entry that has no target (${omittedMappings.length} in all). Correct ${omittedMappings.slice(0, 10).join(', ')}.`,
  )
}

/** Returns the scopes of each scheme that an operation's requirements name. */
function listRequiredScopes({ security = [] }: Operation): string[][] {
  return security.flatMap((requirement) => Object.values(requirement))
}

function isMappedToNoScope(scopeMap: NonNullable<OpenApiOptions['scopeMap']>, name: string): boolean {
  const scopes = scopeMap[name]
  return Array.isArray(scopes) && scopes.length === 0
}
