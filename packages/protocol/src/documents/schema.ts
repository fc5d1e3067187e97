import type { z } from 'zod'
import { ValidationError } from '../errors.ts'

/** Formats the first issue with its path: `redirect_uris.0: Invalid input: expected string`. */
export function describeIssue(error: z.ZodError): string {
  const [issue] = error.issues
  return [issue?.path.join('.'), issue?.message].filter(Boolean).join(': ')
}

/** Parses wire data, or throws a {@link ValidationError} that names `label` and the invalid property. */
export function parseWire<T>(schema: z.ZodType<T>, value: unknown, label: string): T {
  const result = schema.safeParse(value)
  if (!result.success) throw new ValidationError(`${label} is malformed: ${describeIssue(result.error)}.`)
  return result.data
}
