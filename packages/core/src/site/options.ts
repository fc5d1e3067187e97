import { ConfigError } from '@poppy-kit/protocol'
import { z } from 'zod'
import { describeOptionIssue } from './option-issues.ts'

/** Checks the options of `owner`, such as `createSite`. Use strict objects: a misspelt option must not pass. */
export function parseOptions<T>(owner: string, schema: z.ZodType<T>, options: unknown): T {
  const result = schema.safeParse(options)
  if (result.success) return result.data
  const [issue] = result.error.issues
  const isUnknownOption =
    issue?.code === 'unrecognized_keys' && issue.path.length === 0 && schema instanceof z.ZodObject
  const optionList = isUnknownOption ? ` Its options are ${Object.keys(schema.shape).join(', ')}.` : ''
  throw new ConfigError(
    'invalid_option',
    `${owner}: ${describeOptionIssue(issue as z.core.$ZodIssue, options)}.${optionList}`,
  )
}

/** The schema of an option that is a function. */
export function functionSchema<T>(): z.ZodType<T> {
  return z.custom<T>((value) => typeof value === 'function', 'expected a function')
}

/** The schema of a limit: a positive integer that defaults to `fallback`. */
export function positiveInteger(fallback: number): z.ZodDefault<z.ZodInt> {
  return z.int().positive().default(fallback)
}
