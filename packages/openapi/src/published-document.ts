import type { SiteContext } from '@poppy-kit/core'
import { isJsonObject, type JsonObject, type Version } from '@poppy-kit/protocol'
import type { Access } from './access.ts'
import { resolveRef } from './bundle.ts'
import type { Description, Operation } from './description.ts'
import { normalizeDocument } from './normalize.ts'
import { ADDITIONAL_OPERATIONS, FIXED_METHODS } from './object-fields.ts'
import { pruneComponents } from './prune.ts'
import type { Base } from './servers.ts'

/** An operation that agents may call. */
export interface ExposedOperation {
  operation: Operation
  access: Access
  bases: Base[]
  needsApproval: boolean
}

/** What one protocol version adds to a description. Responses are keyed by status code. */
export interface VersionAdapter {
  version: Version
  /** The description of the OAuth scheme: how to send the token. */
  tokenDescription: string
  /** Security schemes, other than the OAuth scheme, that every call requires. */
  schemes: JsonObject
  /** The security requirement of a signed-out call. */
  signedOut: JsonObject
  errors: Record<string, JsonObject>
  approval: { responses: Record<string, JsonObject>; parameters: JsonObject[] }
}

export const OAUTH_SCHEME = 'poppy'

/** Creates a Response Object whose body is an error with one of `codes`. */
export function createErrorResponse(
  description: string,
  codes: string[],
  extraProperties?: JsonObject,
  header?: string,
): JsonObject {
  const properties = {
    error: { type: 'string', enum: codes },
    error_description: { type: 'string' },
    ...extraProperties,
  }
  return {
    description,
    headers: header && { [header]: { schema: { type: 'string' } } },
    content: { 'application/json': { schema: { type: 'object', required: ['error'], properties } } },
  }
}

export const RATE_LIMITED: JsonObject = createErrorResponse(
  'A rate limit is exceeded.',
  ['rate_limited'],
  {},
  'Retry-After',
)

/** Builds the description for one protocol version. It contains only the operations that agents may call. */
export function buildPublishedDocument(
  site: SiteContext,
  { document, title }: Description,
  api: { bases: Base[]; exposed: ExposedOperation[] },
  adapter: VersionAdapter,
  origin: string,
): JsonObject {
  const toServerObjects = (bases: Base[]): JsonObject[] =>
    [...new Set(bases.map((base) => site.urls.publicUrl(base.path, base.origin ?? origin)))].map((url) => ({ url }))
  const toWireScope = (scope: string): string => site.scopes.toWireScope(scope, adapter.version)
  const requiredSchemes = Object.fromEntries(Object.keys(adapter.schemes).map((name) => [name, []]))
  const errors = Object.keys(adapter.errors).map((status) => [
    status,
    { $ref: `#/components/responses/Poppy${status}` },
  ])

  const paths: Record<string, JsonObject> = {}
  const operationsById = Map.groupBy(api.exposed, ({ operation }) => operation.id)
  const operationIds = new Set([...operationsById.keys()].filter((id) => id && operationsById.get(id)?.length === 1))
  for (const { operation, access, bases, needsApproval } of api.exposed) {
    const { source, item, path, method } = operation
    const copy = {
      ...source,
      operationId: operationIds.has(operation.id) ? operation.id : undefined,
      servers: operation.servers && toServerObjects(bases),
      security: [
        ...access.scopeSets.map((scopes) => ({ ...requiredSchemes, [OAUTH_SCHEME]: scopes.map(toWireScope) })),
        ...(access.open ? [adapter.signedOut] : []),
      ],
      responses: {
        ...Object.fromEntries(errors),
        ...(resolveRef(document, source.responses, operation.jsonPointer) as JsonObject),
      },
    }
    paths[path] ??= Object.fromEntries(
      Object.entries(item).filter(
        ([name]) => /^(summary$|description$|parameters$|x-)/.test(name) && name !== ADDITIONAL_OPERATIONS,
      ),
    )
    const published = needsApproval ? addApproval(document, operation, copy, adapter) : copy
    if (FIXED_METHODS.includes(method.toLowerCase())) paths[path][method.toLowerCase()] = published
    else paths[path][ADDITIONAL_OPERATIONS] = { ...(paths[path][ADDITIONAL_OPERATIONS] as object), [method]: published }
  }

  const components = (document.components ?? {}) as Record<string, JsonObject | undefined>
  const scopes = new Set(api.exposed.flatMap(({ access }) => access.scopeSets.flat()))
  const info = resolveRef(document, document.info, '#/info') as JsonObject | undefined
  const published = {
    ...document,
    // Poppy allows only 3.0 and 3.1 (1.0 §7).
    openapi: String(document.openapi).replace(/^3\.2.*/, '3.1.1'),
    info: { ...info, title: title || site.name, version: String(info?.version ?? '') },
    servers: toServerObjects(api.bases),
    'x-webhooks': undefined,
    paths,
    components: {
      ...components,
      securitySchemes: {
        ...adapter.schemes,
        [OAUTH_SCHEME]: createOAuthScheme(site, adapter, scopes),
      },
      responses: {
        ...components.responses,
        ...Object.fromEntries(Object.entries(adapter.errors).map(([status, error]) => [`Poppy${status}`, error])),
      },
    },
  }
  return pruneComponents(normalizeDocument(published, operationIds))
}

function createOAuthScheme(
  site: SiteContext,
  { version, tokenDescription }: VersionAdapter,
  used: Set<string>,
): JsonObject {
  const issuer = site.registry.getMetadata(site.urls.origin).issuer
  const scopes = [...site.scopes.declared.values()]
    .filter(({ name }) => used.has(name))
    .map(({ name, description }) => [site.scopes.toWireScope(name, version), description])
  const authorizationCode = issuer?.authorization_endpoint && {
    authorizationUrl: issuer.authorization_endpoint,
    tokenUrl: issuer.token_endpoint,
    scopes: Object.fromEntries(scopes),
  }
  return { type: 'oauth2', description: tokenDescription, flows: { authorizationCode } }
}

function addApproval(
  document: JsonObject,
  { source, jsonPointer }: Operation,
  copy: JsonObject,
  { approval }: VersionAdapter,
): JsonObject {
  const responses = { ...(copy.responses as JsonObject) }
  for (const [status, added] of Object.entries(approval.responses)) {
    const own = resolveRef(document, (source.responses as JsonObject | undefined)?.[status], jsonPointer)
    responses[status] = isJsonObject(own) ? mergeResponses(own, added) : added
  }
  const parameters = [...((source.parameters as unknown[]) ?? []), ...approval.parameters]
  return { ...copy, 'x-poppy-approval': true, parameters, responses }
}

/** A status has one Response Object, so the API's response and the protocol's are merged. */
function mergeResponses(own: JsonObject, added: JsonObject): JsonObject {
  const getContent = (response: JsonObject) => response.content as Record<string, { schema?: unknown }> | undefined
  const anyOf = [own, added].flatMap((response) => getContent(response)?.['application/json']?.schema ?? [])
  return {
    ...own,
    description: `${own.description ?? ''}\n\n${added.description}`.trim(),
    content: { ...getContent(own), 'application/json': { schema: { anyOf } } },
  }
}
