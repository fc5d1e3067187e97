import { parseOptions } from '@poppy-kit/core'
import { isJsonObject } from '@poppy-kit/protocol'
import type { OpenAPIV3, OpenAPIV3_1 } from 'openapi-types'
import { z } from 'zod'
import { METHODS } from './description.ts'

type Scopes = string | readonly string[]

/** The options of `openApiGuard`. */
export interface OpenApiOptions {
  /** An OpenAPI 3.0, 3.1 or 3.2 description, or the path of a JSON or YAML file that contains one. */
  document: OpenAPIV3.Document | OpenAPIV3_1.Document | { openapi: string; info: object; paths?: object } | string | URL
  /** What the API is for, in one line that a language model reads. Defaults to the description's title. */
  description?: string
  /**
   * Scopes by HTTP method, for operations that require a login, name no scope and handle no credential. HEAD defaults
   * to GET.
   */
  scopes?: Readonly<Record<string, Scopes>>
  /** Maps the description's scope names to the site's scopes. `false` marks a scope that no agent gets. */
  scopeMap?: Readonly<Record<string, Scopes | false>>
  /**
   * Overrides by `operationId` or as `'POST /login'`: scopes, `[]` for anonymous access, or `false` to reject agents.
   */
  operations?: Readonly<Record<string, Scopes | false>>
  /** The operations whose routes use `requireApproval`. The published document describes their approval responses. */
  approvals?: readonly string[]
  /** Declares that the router tries `/users/me` before `/users/:id`, as OpenAPI assumes. */
  literalsFirst?: boolean
  /** The path under which the application serves the API. Defaults to that of the description's `servers`. */
  basePath?: string
  /** The name of the published documents, as in `/poppy/openapi-1.0.json`. Required for a second description. */
  name?: string
}

const scopesSchema = z.union([z.string(), z.array(z.string())], 'expected a scope, or an array of scopes')
const scopesOrFalse = z.record(z.string(), z.union([scopesSchema, z.literal(false)], 'expected scopes, or false'))

const optionsSchema = z.strictObject({
  document: z.custom<OpenApiOptions['document']>(
    (value) => (typeof value === 'string' || value instanceof URL ? isFile(String(value)) : isJsonObject(value)),
    'expected a description, or the path of a file. Remote URLs are not fetched',
  ),
  description: z.string().trim().min(1).optional(),
  scopes: z
    .record(z.string(), scopesSchema, "expected scopes by method, such as { GET: 'poppy:read' }")
    .refine(
      (rule) => Object.keys(rule).every((method) => METHODS.includes(method.toLowerCase())),
      'expected HTTP methods as keys',
    )
    .optional(),
  scopeMap: scopesOrFalse.optional(),
  operations: scopesOrFalse.optional(),
  approvals: z.array(z.string()).optional(),
  literalsFirst: z.boolean().optional(),
  basePath: z.string().optional(),
  name: z
    .string()
    .regex(/^[\w-]+$/, 'expected letters, digits and hyphens')
    .optional(),
})

export function readOptions(input: OpenApiOptions): OpenApiOptions {
  return parseOptions('openApiGuard', optionsSchema, input)
}

function isFile(location: string): boolean {
  return location !== '' && !/^(?!file:)[a-z]+:\/\//i.test(location)
}
