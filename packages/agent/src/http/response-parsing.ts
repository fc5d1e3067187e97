import { ID_PATTERN, parseWire, ValidationError } from '@poppy-kit/protocol'
import { z } from 'zod'
import { createInvalidResponseError } from '../errors.ts'

/** Runs a protocol parser, and rethrows its `ValidationError` as `invalid_response`. */
export function rethrowAsInvalidResponse<T>(parse: () => T): T {
  try {
    return parse()
  } catch (error) {
    throw error instanceof ValidationError ? createInvalidResponseError(error.message) : error
  }
}

export function parseResponse<T>(schema: z.ZodType<T>, value: unknown, label: string): T {
  return rethrowAsInvalidResponse(() => parseWire(schema, value, label))
}

/** An optional property. Some companies send `null` instead of omitting it. */
export function optional<T>(schema: z.ZodType<T>): z.ZodType<T | undefined> {
  return schema.nullish().transform((value) => value ?? undefined)
}

/** IDs are used as URL path segments, so their characters are restricted. */
export const idSchema: z.ZodType<string> = z.string().regex(ID_PATTERN, 'expected 1 to 256 letters, digits, - or _')
export const jsonObjectSchema: z.ZodType<Record<string, unknown>> = z.record(z.string(), z.unknown())
export const timestampSchema: z.ZodType<Date> = z.iso.datetime({ offset: true }).transform((text) => new Date(text))

export function splitScopes(scope: string | undefined): string[] {
  return scope?.split(' ').filter(Boolean) ?? []
}
