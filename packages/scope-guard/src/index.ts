export { csrfExempt, unlessVetted } from './exemptions.ts'
export { joinPaths, type Layer, listGuardedRoutes } from './listing.ts'
export { type PeopleOnlyOptions, peopleOnly } from './people-only.ts'
export { type GuardOptions, requireScope, type ScopeRule } from './require-scope.ts'
