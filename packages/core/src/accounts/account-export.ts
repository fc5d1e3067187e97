import type { JsonObject } from '@poppy-kit/protocol'

/** What the kit holds about an account, as JSON. Times are ISO 8601 strings. It contains no credentials. */
export interface AccountExport {
  /** The account's id. */
  account: string
  /** The time of the export. */
  exportedAt: string
  /** Each authorization of an agent, with its method and scopes. */
  grants: object[]
  /** The stored Sessions of protocol 0.1. */
  sessions: object[]
  /** The logins to the sign-in pages. */
  logins: object[]
  /** What the site's handlers stored in the session of each agent's browser. */
  browserStates: JsonObject[]
  /** Each conversation, with its context and events. */
  conversations: object[]
  /** Each operation, with its terms, approval and result. */
  operations: object[]
  /** The events in the activity log, newest first. */
  activity: object[]
}

/** The site's own sessions, inputs and results may hold credentials, which only their property names identify. */
const CREDENTIAL_NAME_PATTERN =
  /[cx]srf|secret|token|passw|passphrase|credential|cookie|authorization|jwt|nonce|verifier|(api|private|access)[-_]?key/i

/** Converts `result` to JSON, and replaces the value of each property that is named like a credential. */
export function redactCredentials(result: AccountExport): AccountExport {
  const redactValue = (name: string, value: unknown): unknown =>
    value !== undefined && CREDENTIAL_NAME_PATTERN.test(name) ? '[redacted]' : value
  return JSON.parse(JSON.stringify(result, redactValue))
}
