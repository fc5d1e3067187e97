// The documents that a company publishes. Property names are those of the wire format.

/** The company that publishes a `poppy.json`. */
export interface Organization {
  /** The display name. */
  name: string
  /** The company's domain. */
  domain: string
  /** The URL of its logo. */
  logo_uri?: string
}

/** An entry of `apis`. */
export interface ApiEntry {
  /** `openapi` or `mcp`. */
  type: string
  /** The URL of the OpenAPI document or MCP server. */
  url: string
  /** What the API is for. */
  description: string
  /** The resource indicator to request tokens for (RFC 8707). */
  resource?: string
}

/** An entry of `agent.protocols`. */
export interface ConversationEntry {
  /** The conversation protocol, such as `poppy`. */
  type: string
  /** The URL of the conversation endpoint. */
  endpoint: string
  /** What the company's agent can do. */
  description?: string
  /** The access that a conversation requires. */
  access?: string
  /** The resource indicator to request tokens for (RFC 8707). */
  resource?: string
}

/** One supported version of an extension, with the properties that the extension defines. */
export interface ExtensionEntry {
  /** The extension's version. */
  version: string
  [member: string]: unknown
}

/** A credential that mediated sign-in requests. */
export interface CredentialField {
  /** The field name in the request. */
  name: string
  /** The text to show to the user. */
  label: string
  /** Whether the value is a secret, such as a password. */
  secret: boolean
}

/** The risk of granting a scope (1.0 §4.7). */
export interface ScopeHint {
  /** The most severe change that the scope allows. */
  changes: 'none' | 'reversible' | 'irreversible'
  /** Whether the scope exposes personal data. */
  personal_data: boolean
}

/** `poppy.json` in draft 0.1. */
export interface DocumentV01 {
  /** The document's version, as `major.minor`. */
  protocol_version: string
  /** The document URL of each supported version. */
  supported_versions?: Record<string, string>
  /** The company. */
  organization: Organization
  /** The issuer, sign-in methods and scopes. */
  auth?: {
    issuer: string
    direct?: { scopes: string[] }
    device?: { scopes: string[] }
    mediated?: { endpoint: string; fields: CredentialField[]; scopes: string[] }
    custom_scopes?: Record<string, string>
  }
  /** The company's APIs. */
  apis?: ApiEntry[]
  /** The conversation endpoints. */
  agent?: { protocols: ConversationEntry[] }
  /** The endpoint at which a browser joins a Session. */
  web?: { browser_session_endpoint?: string }
  /** The supported extensions, by name. */
  extensions?: Record<string, ExtensionEntry>
}

/** `poppy.json` in 1.0. */
export interface DocumentV1 {
  /** The document's version, as `major.minor`. */
  protocol_version: string
  /** The document URL of each supported version. */
  supported_versions?: Record<string, string>
  /** The company. */
  organization: Organization
  /** The issuer and scopes. */
  auth?: {
    issuer?: string
    disabled?: boolean
    scopes?: Record<string, string>
    scope_hints?: Record<string, ScopeHint>
  }
  /** The company's APIs. */
  apis?: ApiEntry[]
  /** The conversation endpoints. */
  agent?: { protocols: ConversationEntry[] }
  /** How an agent's browser uses the website. */
  web?: { browser_session_endpoint?: string; disabled?: boolean; unscoped?: boolean }
  /** The tasks endpoint. */
  tasks?: { endpoint: string }
  /** The supported versions of each extension, by name. */
  extensions?: Record<string, ExtensionEntry[]>
}

/** Authorization server metadata (RFC 8414). */
export interface IssuerMetadata {
  /** The issuer identifier. */
  issuer: string
  /** The URL of the token endpoint. */
  token_endpoint: string
  /** The URL of the revocation endpoint (RFC 7009). */
  revocation_endpoint: string
  /** The domains that may use this issuer. */
  poppy_domains?: string[]
  /** The resources that accept its tokens (RFC 9728 §4). */
  protected_resources?: string[]
  /** The accepted `grant_type` values. */
  grant_types_supported?: string[]
  /** The accepted scopes. */
  scopes_supported?: string[]
  /** The URL of the authorization endpoint. */
  authorization_endpoint?: string
  /** The URL of the device authorization endpoint (RFC 8628). */
  device_authorization_endpoint?: string
  /** The URL of the PAR endpoint (RFC 9126). */
  pushed_authorization_request_endpoint?: string
  /** Whether PAR is mandatory. */
  require_pushed_authorization_requests?: boolean
  /** The accepted `response_type` values. */
  response_types_supported?: string[]
  /** The accepted `response_mode` values. */
  response_modes_supported?: string[]
  /** The accepted PKCE methods (RFC 7636). */
  code_challenge_methods_supported?: string[]
  /** Whether authorization responses include `iss` (RFC 9207). */
  authorization_response_iss_parameter_supported?: boolean
  /** The token endpoint's client authentication methods. */
  token_endpoint_auth_methods_supported?: string[]
  /** The token endpoint's client assertion algorithms. */
  token_endpoint_auth_signing_alg_values_supported?: string[]
  /** The revocation endpoint's client authentication methods. */
  revocation_endpoint_auth_methods_supported?: string[]
  /** The revocation endpoint's client assertion algorithms. */
  revocation_endpoint_auth_signing_alg_values_supported?: string[]
  /** The accepted DPoP algorithms (RFC 9449). */
  dpop_signing_alg_values_supported?: string[]
  /** Whether a `client_id` may be the URL of a metadata document. */
  client_id_metadata_document_supported?: boolean
}

/** Protected resource metadata (RFC 9728). */
export interface ResourceMetadata {
  /** The resource identifier. */
  resource: string
  /** The display name. */
  resource_name?: string
  /** The issuers whose tokens it accepts. */
  authorization_servers?: string[]
  /** The scopes that it uses. */
  scopes_supported?: string[]
  /** How a Bearer token may be sent. */
  bearer_methods_supported?: string[]
  /** The accepted DPoP algorithms (RFC 9449). */
  dpop_signing_alg_values_supported?: string[]
}

/** What to do instead of an excluded task or a declined operation (1.0 §9.2). */
export interface Alternative {
  /** Plain text for the agent. */
  instructions?: string
  /** The pages, API operations or tools to use instead. */
  references?: Reference[]
}

/** A web page, OpenAPI operation or MCP tool. */
export type Reference =
  | { type: 'web'; url: string }
  | { type: 'openapi'; url: string; operation_id: string }
  | { type: 'mcp'; url: string; tool: string }
