import { z } from 'zod'
import { isJsonObject } from '../json.ts'
import { parseWire } from './schema.ts'
import type { Alternative, DocumentV1, DocumentV01, IssuerMetadata, ResourceMetadata } from './types.ts'

// These parsers validate structure only. The caller validates a URL when it connects, and discovery validates
// cross-document rules.

const nonEmptyString = z.string().min(1)
const stringListSchema = z.array(z.string())

/** Creates the schema of a list that skips entries of an unknown `type` without validating them (1.0 §3.3). */
export function createKnownListSchema<T>(types: readonly string[], entry: z.ZodType<T>): z.ZodType<T[]> {
  const isUnknown = (item: unknown): boolean =>
    isJsonObject(item) && typeof item.type === 'string' && !types.includes(item.type)
  return z
    .array(z.preprocess((item) => (isUnknown(item) ? undefined : item), entry.optional()))
    .transform((items) => items.filter((item) => item !== undefined))
}

const versionsSchema = z.object({
  protocol_version: z.string().regex(/^\d+\.\d+$/, 'expected major.minor'),
  supported_versions: z.record(z.string(), z.string()).optional(),
})

const api = z.object({
  type: nonEmptyString,
  url: nonEmptyString,
  description: z.string().default(''),
  resource: nonEmptyString.optional(),
})
const conversation = z.object({
  type: nonEmptyString,
  endpoint: nonEmptyString,
  description: z.string().optional(),
  access: z.string().optional(),
  resource: nonEmptyString.optional(),
})
const sharedSchema = versionsSchema.extend({
  organization: z.object({ name: nonEmptyString, domain: nonEmptyString, logo_uri: nonEmptyString.optional() }),
  apis: createKnownListSchema(['openapi', 'mcp'], api).optional(),
  agent: z.object({ protocols: createKnownListSchema(['poppy'], conversation) }).optional(),
})

const extension = z.looseObject({ version: nonEmptyString })

/** Creates the schema of `extensions`. An entry that fails `entry` is treated as unsupported, not as an error. */
function createExtensionsSchema<T>(entry: z.ZodType<T>): z.ZodType<Record<string, T>> {
  return z.record(z.string(), z.unknown()).transform((entries) => {
    const validEntries = Object.entries(entries).flatMap(([name, value]) => {
      const { success, data } = entry.safeParse(value)
      return success ? [[name, data] as const] : []
    })
    return Object.fromEntries(validEntries)
  })
}

const mediated = z.object({
  fields: z.array(z.object({ name: nonEmptyString, label: z.string(), secret: z.boolean() })),
  scopes: stringListSchema,
})

const documentV01Schema = sharedSchema.extend({
  auth: z
    .object({
      issuer: nonEmptyString,
      direct: z.object({ scopes: stringListSchema }).optional(),
      device: z.object({ scopes: stringListSchema }).optional(),
      mediated: mediated.extend({ endpoint: nonEmptyString }).optional(),
      custom_scopes: z.record(z.string(), z.string()).optional(),
    })
    .optional(),
  web: z.object({ browser_session_endpoint: nonEmptyString.optional() }).optional(),
  extensions: createExtensionsSchema(extension).optional(),
})

const scopeHint = z.object({
  // 1.0 §4.7: an unknown `changes` value is treated as the most severe.
  changes: z.string().pipe(z.enum(['none', 'reversible', 'irreversible']).catch('irreversible')),
  personal_data: z.boolean(),
})

const documentV1Schema = sharedSchema.extend({
  auth: z
    .object({
      issuer: nonEmptyString.optional(),
      disabled: z.boolean().optional(),
      scopes: z.record(z.string(), z.string()).optional(),
      scope_hints: z.record(z.string(), scopeHint).optional(),
    })
    .optional(),
  web: z
    .object({
      browser_session_endpoint: nonEmptyString.optional(),
      disabled: z.boolean().optional(),
      unscoped: z.boolean().optional(),
    })
    .optional(),
  tasks: z.object({ endpoint: nonEmptyString }).optional(),
  extensions: createExtensionsSchema(z.array(extension)).optional(),
})

const issuerSchema = z.looseObject({
  issuer: nonEmptyString,
  token_endpoint: nonEmptyString,
  revocation_endpoint: nonEmptyString,
  poppy_domains: stringListSchema.optional(),
  protected_resources: stringListSchema.optional(),
  grant_types_supported: stringListSchema.optional(),
  scopes_supported: stringListSchema.optional(),
  authorization_endpoint: nonEmptyString.optional(),
  device_authorization_endpoint: nonEmptyString.optional(),
  pushed_authorization_request_endpoint: nonEmptyString.optional(),
  require_pushed_authorization_requests: z.boolean().optional(),
  dpop_signing_alg_values_supported: stringListSchema.optional(),
})

const resourceSchema = z.looseObject({
  resource: nonEmptyString,
  authorization_servers: stringListSchema.optional(),
  scopes_supported: stringListSchema.optional(),
  dpop_signing_alg_values_supported: stringListSchema.optional(),
})

const reference = z.discriminatedUnion('type', [
  z.object({ type: z.literal('web'), url: nonEmptyString }),
  z.object({ type: z.literal('openapi'), url: nonEmptyString, operation_id: nonEmptyString }),
  z.object({ type: z.literal('mcp'), url: nonEmptyString, tool: nonEmptyString }),
])

export const alternativeSchema: z.ZodType<Alternative> = z.object({
  instructions: z.string().optional(),
  references: createKnownListSchema(['web', 'openapi', 'mcp'], reference).optional(),
})

/** Parses the version properties, which every version of `poppy.json` has. */
export function parseVersions(value: unknown): Pick<DocumentV1, 'protocol_version' | 'supported_versions'> {
  return parseWire(versionsSchema, value, 'poppy.json')
}

/** Parses a draft 0.1 `poppy.json`, or throws a `ValidationError` that names the invalid property. */
export function parseDocumentV01(value: unknown): DocumentV01 {
  return parseWire(documentV01Schema, value, 'poppy.json')
}

/** Parses a 1.x `poppy.json`, or throws a `ValidationError` that names the invalid property. */
export function parseDocumentV1(value: unknown): DocumentV1 {
  return parseWire(documentV1Schema, value, 'poppy.json')
}

/** Reads the 1.0 `mediated-sign-in` entry of `extensions`. */
export function parseMediatedEntry(value: unknown): Omit<MediatedMetadata, 'endpoint'> {
  return parseWire(mediated, value, 'The mediated-sign-in extension')
}

type MediatedMetadata = NonNullable<NonNullable<DocumentV01['auth']>['mediated']>

/** Parses authorization server metadata (RFC 8414). Properties that agents do not use are not validated. */
export function parseIssuerMetadata(value: unknown): IssuerMetadata {
  return parseWire(issuerSchema, value, "The issuer's metadata")
}

/** Parses protected resource metadata (RFC 9728). Properties that agents do not use are not validated. */
export function parseResourceMetadata(value: unknown): ResourceMetadata {
  return parseWire(resourceSchema, value, 'The protected resource metadata')
}
