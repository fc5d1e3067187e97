import { isLoginRoute, type RoutePattern } from '@poppy-kit/core'
import type { JsonObject } from '@poppy-kit/protocol'

/** The part of a route table entry that is published. */
export interface PublishedRoute extends RoutePattern {
  access: 'scoped' | 'optional' | 'anonymous' | 'refused'
  scopes: string[]
  constraints: ReadonlyMap<string, object>
  approval?: object
  description?: string
  body?: { '~standard': { jsonSchema: { input(options: { target: 'draft-2020-12' }): object } } }
}

/** OpenAPI has no wildcard, and no field for other methods. */
export function isPublishable({ access, hasWildcard, method, template }: PublishedRoute): boolean {
  return (
    access !== 'refused' &&
    !hasWildcard &&
    /^(GET|HEAD|POST|PUT|PATCH|DELETE|OPTIONS)$/.test(method) &&
    !isLoginRoute(template.replace(/\{.*?\}/g, ''))
  )
}

/** Builds a minimal description of `routes`, without security requirements. */
export function describeRoutes(title: string, routes: readonly PublishedRoute[]): JsonObject {
  const paths: Record<string, JsonObject> = {}
  const schemas: JsonObject = {}
  for (const [index, { method, template, parameterNames, constraints, description, body }] of routes.entries()) {
    const reference = `#/components/schemas/Body${index}`
    if (body) {
      const schema = body['~standard'].jsonSchema.input({ target: 'draft-2020-12' })
      // References are relative to the schema, which is not the root here.
      schemas[`Body${index}`] = JSON.parse(
        JSON.stringify({ ...schema, $schema: undefined }).replaceAll('"$ref":"#', `"$ref":"${reference}`),
      )
    }
    const parameters = parameterNames.map((name) => {
      const constraint = constraints.get(name) ?? { type: 'string' }
      // A JSON Schema pattern has no flags.
      const schema =
        constraint instanceof RegExp
          ? { type: 'string', ...(!constraint.ignoreCase && { pattern: constraint.source }) }
          : constraint
      return { name, in: 'path', required: true, schema }
    })
    const path = template || '/'
    paths[path] = {
      ...paths[path],
      [method.toLowerCase()]: {
        ...(description && { description }),
        parameters,
        ...(body && {
          requestBody: { required: true, content: { 'application/json': { schema: { $ref: reference } } } },
        }),
        responses: { default: { description: "The route's response." } },
      },
    }
  }
  return { openapi: '3.1.0', info: { title, version: '1' }, paths, components: { schemas } }
}
