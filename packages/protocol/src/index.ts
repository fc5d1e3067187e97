// Exports that need only Web APIs. The Node-specific exports are in node.ts.

export {
  APPROVAL_META,
  BROWSER_ASSERTION_TYPE,
  BROWSER_SCOPE,
  CLIENT_ASSERTION_TYPE,
  DELEGATION_TYPE,
  DEVICE_CODE_GRANT,
  DISCOVERY_PATH,
  DPOP_TYPE,
  ID_PATTERN,
  ISSUER_METADATA_PATH,
  JWT_BEARER_GRANT,
  MEDIATED_GRANT,
  OFFLINE_SCOPE,
  RESOURCE_METADATA_PATH,
  SESSION_JWT_TYPE,
  STANDARD_SCOPES,
} from './constants.ts'
export {
  type ClientMetadata,
  checkPublishedAt,
  isPrivateUseUri,
  MAX_URL_LENGTH,
  parseClientId,
  parseClientMetadata,
  removeUnusableRedirects,
} from './documents/client-metadata.ts'
export {
  alternativeSchema,
  createKnownListSchema,
  parseDocumentV1,
  parseDocumentV01,
  parseIssuerMetadata,
  parseMediatedEntry,
  parseResourceMetadata,
  parseVersions,
} from './documents/parsers.ts'
export { describeIssue, parseWire } from './documents/schema.ts'
export type {
  Alternative,
  ApiEntry,
  ConversationEntry,
  CredentialField,
  DocumentV1,
  DocumentV01,
  ExtensionEntry,
  IssuerMetadata,
  Organization,
  Reference,
  ResourceMetadata,
  ScopeHint,
} from './documents/types.ts'
export {
  ConfigError,
  invalidClient,
  invalidGrant,
  invalidRequest,
  invalidScope,
  invalidSession,
  invalidTarget,
  ProtocolError,
  type ProtocolErrorDetails,
  rateLimited,
  rethrowAs,
  toErrorDescription,
  unavailable,
  ValidationError,
} from './errors.ts'
export { type Extensions, NO_EXTENSIONS, parseExtensions } from './extensions-header.ts'
export { isJsonObject, type JsonObject, parseJsonObject, parseStrictJson, toSortedJson } from './json.ts'
export { type AddressKind, classifyAddress, getNetworkPrefix } from './net/address.ts'
export {
  getWellKnownUrl,
  isLoopbackHost,
  isSameOrSubdomain,
  normalizeHtu,
  normalizeResource,
  parseSecureUrl,
} from './net/urls.ts'
export { sanitizeLine } from './text.ts'
export {
  type Algorithm,
  type Capability,
  getMcpClientVersions,
  hasCapability,
  VERSION_PROFILES,
  VERSIONS,
  type Version,
  type VersionProfile,
} from './versions.ts'
