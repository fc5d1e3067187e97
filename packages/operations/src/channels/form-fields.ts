import { parse } from 'node:querystring'
import { type RequestContext, readForm } from '@poppy-kit/core'

export function isForm({ headers }: RequestContext): boolean {
  return headers['content-type']?.toLowerCase().startsWith('application/x-www-form-urlencoded') ?? false
}

/** Reads an unparsed form, and sets the parsed body as a body parser would. */
export async function readFormFields(ctx: RequestContext): Promise<void> {
  const { adapter, frameworkRequest } = ctx
  await readForm(ctx)
  adapter.setParsedBody(
    frameworkRequest,
    parse(String(adapter.getParsedBody(frameworkRequest)), '&', '=', { maxKeys: 0 }),
  )
}

/** Converts a parsed body back to form fields. Extended parsers nest `a[b]=c`, and all parsers group repeated names. */
export function toFormFields(value: unknown, name = ''): [string, string][] {
  if (typeof value !== 'object' || value === null) return name ? [[name, String(value ?? '')]] : []
  // A name that is sent once parses as a string, so only an array of two or more strings can omit its indices.
  if (Array.isArray(value) && value.length > 1 && value.every((item) => typeof item === 'string')) {
    return value.map((item) => [name, item])
  }
  return Object.entries(value).flatMap(([key, child]) => toFormFields(child, name ? `${name}[${key}]` : key))
}
