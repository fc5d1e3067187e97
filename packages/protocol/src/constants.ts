export const DISCOVERY_PATH = '/.well-known/poppy.json'
export const ISSUER_METADATA_PATH = '/.well-known/oauth-authorization-server'
export const RESOURCE_METADATA_PATH = '/.well-known/oauth-protected-resource'

export const JWT_BEARER_GRANT = 'urn:ietf:params:oauth:grant-type:jwt-bearer'
export const DEVICE_CODE_GRANT = 'urn:ietf:params:oauth:grant-type:device_code'
export const MEDIATED_GRANT = 'https://personalagentprotocol.org/grant/mediated-sign-in'
export const CLIENT_ASSERTION_TYPE = 'urn:ietf:params:oauth:client-assertion-type:jwt-bearer'

export const DPOP_TYPE = 'dpop+jwt'
export const BROWSER_ASSERTION_TYPE = 'poppy-browser+jwt'
export const SESSION_JWT_TYPE = 'poppy-session+jwt'
export const DELEGATION_TYPE = 'poppy-delegation+jwt'

/** The two scopes that draft 0.1 defines, with their default descriptions. */
export const STANDARD_SCOPES: Readonly<Record<string, string>> = {
  'poppy:read': 'See your account',
  'poppy:write': 'Make changes in your account',
}
export const BROWSER_SCOPE = 'poppy:browser-sign-in'
export const OFFLINE_SCOPE = 'offline_access'

/** The form of Session, conversation, message and operation ids. */
export const ID_PATTERN: RegExp = /^[A-Za-z0-9_-]{1,256}$/

/** Where an MCP `tools/call` carries its approval, in `_meta` (Operations 3 §6). */
export const APPROVAL_META = 'personalagentprotocol.org/approval'
