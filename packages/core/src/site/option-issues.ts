import type { z } from 'zod'

type Issue = z.core.$ZodIssue

const SECRET_OPTION_PATTERN = /secret|password|token$|^keys?$/i
const MAX_QUOTED_LENGTH = 80

/** Describes an invalid option: its path, what is expected and the value received. */
export function describeOptionIssue(issue: Issue, options: unknown): string {
  const { path, message, code } = selectUnionBranch(issue)
  const prefix = path.length > 0 ? `${path.join('.')}: ` : ''
  if (code === 'unrecognized_keys') return prefix + message
  const value = path.reduce((parent, key) => Object(parent)[key], options)
  const isSecret = path.some((key) => SECRET_OPTION_PATTERN.test(String(key)))
  const expected = message.replace(/^Invalid input: /, '').replace(/, received \w+$|\.$/, '')
  return `${prefix}${expected}; received ${describeValue(value, isSecret)}`
}

/** Zod reports a failed union as "Invalid input". Uses the branch that has the value's type, or lists all branches. */
function selectUnionBranch(issue: Issue): Pick<Issue, 'path' | 'message' | 'code'> {
  if (issue.code !== 'invalid_union' || issue.message !== 'Invalid input') return issue
  const branches = issue.errors.flatMap(([first]) => (first ? [selectUnionBranch(first)] : []))
  const closest = branches.find(
    ({ code, path }) => path.length > 0 || !['invalid_type', 'invalid_value', 'custom'].includes(code),
  )
  if (closest) return { ...closest, path: [...issue.path, ...closest.path] }
  const expected = branches.map(({ message }) => message.replace(/^.*?expected |, received \w+$/g, ''))
  return { ...issue, message: `expected ${[...new Set(expected)].join(' or ')}` }
}

function describeValue(value: unknown, isSecret: boolean): string {
  if (typeof value === 'function') return 'a function'
  if (Array.isArray(value)) return value.length > 0 ? 'an array' : '[]'
  if (typeof value === 'object' && value) return value instanceof Promise ? 'a promise' : 'an object'
  if (isSecret && value) return `a ${typeof value}`
  if (typeof value !== 'string') return String(value)
  // A connection string may contain a password, in its user information or its query.
  const text = value.replace(/(?<=\/\/).*@/s, '***@').replace(/(?<=\/\/.*\?).*|(?<=password=).*/is, '***')
  return JSON.stringify(text.length > MAX_QUOTED_LENGTH ? `${text.slice(0, MAX_QUOTED_LENGTH)}…` : text)
}
