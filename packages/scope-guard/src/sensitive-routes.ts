import { findSensitiveSegments } from '@poppy-kit/core'

/** A route pattern with a wildcard or an inline regular expression covers routes that it does not name. */
const OPEN_PATTERN = /[*(+]/

/**
 * Whether `path` has a sensitive segment that is not a literal of one of `patterns`, the full paths of the route that
 * the guard belongs to. A guard mounted with `use()` has none.
 */
export function isUnnamedSensitiveRoute(method: string, path: string, getPatterns: () => readonly unknown[]): boolean {
  const indexes = findSensitiveSegments(method, path)
  if (indexes.length === 0) return false
  const literals = getPatterns().flatMap((pattern) =>
    typeof pattern === 'string' && !OPEN_PATTERN.test(pattern) ? pattern.toLowerCase().split(/[/{}]/) : [],
  )
  const segments = path.toLowerCase().split('/')
  return indexes.some((index) => !literals.includes(segments[index] as string))
}
