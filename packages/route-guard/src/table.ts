import {
  parseOptions,
  parseRoutePattern,
  type RouteApproval,
  type RoutePattern,
  type SiteContext,
} from '@poppy-kit/core'
import { ConfigError, isJsonObject } from '@poppy-kit/protocol'
import { z } from 'zod'

/** The values that a path parameter accepts: a type, a list, or a pattern that must match the whole decoded value. */
export type ParameterConstraint = 'integer' | 'uuid' | readonly string[] | RegExp

/** A schema of a library that implements Standard JSON Schema, such as Zod or ArkType. */
export interface BodySchema {
  /** The Standard Schema properties. */
  readonly '~standard': {
    readonly jsonSchema: { readonly input: (options: { target: 'draft-2020-12' }) => Record<string, unknown> }
  }
}

/** The long form of a route table entry. It has either `scope` or `session`. */
export interface RouteOptions {
  /** The scope, or all the scopes, with which an agent acts as the account. */
  scope?: string | readonly string[]
  /** For a page that also works logged out: an agent without `scope` is anonymous instead of rejected. */
  optional?: boolean
  /** Publishes the route for any verified Session. The agent never acts as the account. */
  session?: true
  /** Constrains path parameters, so that `/bookings/:id` does not also match `/bookings/export`. */
  params?: Readonly<Record<string, ParameterConstraint>>
  /** Requires the user's approval before the request continues to the route's handler. */
  approval?: RouteApproval
  /** What the route does, for the published OpenAPI document. A language model reads it. */
  description?: string
  /** The JSON request body, for the published OpenAPI document. The route's handler must still validate it. */
  body?: BodySchema
}

/** A scope, an array of scopes that are all required, the long form, or `false` to reject every agent. */
export type RouteRule = string | readonly string[] | RouteOptions | false

/** The routes that agents may reach, keyed by method and path, such as `GET /bookings/:id`. */
export type Routes = Readonly<Record<string, RouteRule>>

/** One validated entry of the route table. */
export interface TableRoute extends RoutePattern, Pick<RouteOptions, 'approval' | 'description' | 'body'> {
  /** The method and path. */
  name: string
  /** `anonymous` is `session: true`, and `refused` is `false`. */
  access: 'scoped' | 'optional' | 'anonymous' | 'refused'
  /** The required scopes. */
  scopes: string[]
  /** The JSON Schema or anchored RegExp of each constrained parameter. */
  constraints: Map<string, object>
}

const constraintSchema = z.union(
  [z.enum(['integer', 'uuid']), z.array(z.string()).min(1), z.instanceof(RegExp)],
  "expected 'integer', 'uuid', an array of values or a RegExp",
)

const entrySchema = z
  .strictObject({
    scope: z.union([z.string(), z.array(z.string()).min(1)], 'expected a scope or a non-empty array').optional(),
    optional: z.boolean().optional(),
    session: z.literal(true).optional(),
    params: z.record(z.string(), constraintSchema).default({}),
    approval: z.custom<RouteApproval>(isJsonObject, 'expected an object with propose').optional(),
    description: z.string().trim().min(1).optional(),
    body: z
      .custom<BodySchema>(
        (schema) => typeof (schema as BodySchema | null)?.['~standard']?.jsonSchema?.input === 'function',
        'expected a schema that implements Standard JSON Schema, such as z.object()',
      )
      .optional(),
  })
  .refine(({ scope, session }) => (scope === undefined) !== (session === undefined), 'expected either scope or session')
  .refine(({ optional, session, approval }) => !(optional && (session || approval)), {
    error: 'optional cannot be combined with session or approval',
  })

/** Validates the table. `owner` is the middleware that errors name. */
export function parseRouteTable(site: SiteContext, owner: string, routes: Routes): TableRoute[] {
  const namesByShape = new Map<string, string>()
  return Object.entries(routes).map(([key, rule]) => {
    const route = parseEntry(site, owner, key, rule)
    const shape = `${route.method} ${route.template.replace(/\{[^}]*\}/g, '{}').toLowerCase()} ${route.hasWildcard}`
    const duplicate = namesByShape.get(shape)
    if (duplicate) throw createRouteError(owner, key, `matches the same requests as "${duplicate}". Remove one of them`)
    namesByShape.set(shape, route.name)
    return route
  })
}

function parseEntry(site: SiteContext, owner: string, key: string, rule: RouteRule): TableRoute {
  const pattern = parseRoutePattern(`${owner}: routes`, key)
  const name = `${pattern.method} ${pattern.path}`
  if (rule === false) return { ...pattern, name, access: 'refused', scopes: [], constraints: new Map() }
  // One scope for every method would let a reader write.
  if (pattern.method === 'ALL')
    throw createRouteError(owner, key, `needs one HTTP method, as in "GET ${pattern.path}". Only false applies to all`)
  const { scope, optional, session, params, ...rest } = parseOptions(
    `${owner}: routes[${JSON.stringify(key)}]`,
    entrySchema,
    typeof rule === 'string' || Array.isArray(rule) ? { scope: rule } : rule,
  )
  const segments = pattern.template.split('/')
  const unknownName = Object.keys(params).find((parameter) => !segments.includes(`{${parameter}}`))
  if (unknownName !== undefined)
    throw createRouteError(owner, key, `has params.${unknownName}, but no segment of its path is ":${unknownName}"`)
  return {
    ...pattern,
    ...rest,
    name,
    access: session ? 'anonymous' : optional ? 'optional' : 'scoped',
    scopes: site.scopes.require(scope ?? []),
    constraints: new Map(Object.entries(params).map(([parameter, value]) => [parameter, toSchema(value)])),
  }
}

function toSchema(constraint: ParameterConstraint): object {
  // With `g` or `y` a RegExp keeps state between requests, and with `m` the anchors match at a line break.
  if (constraint instanceof RegExp)
    return new RegExp(`^(?:${constraint.source})$`, constraint.flags.replace(/[gmy]/g, ''))
  if (constraint === 'integer') return { type: 'integer' }
  return constraint === 'uuid' ? { type: 'string', format: 'uuid' } : { type: 'string', enum: constraint }
}

function createRouteError(owner: string, key: string, problem: string): ConfigError {
  return new ConfigError('invalid_route', `${owner}: the route ${JSON.stringify(key)} ${problem}.`)
}
