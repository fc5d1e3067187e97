import type {
  ApiEntry,
  ConversationEntry,
  CredentialField,
  DocumentV1,
  DocumentV01,
  IssuerMetadata,
  ScopeHint,
  Version,
} from '@poppy-kit/protocol'

/** A scope that the company offers. */
export interface ScopeInfo {
  /** The value to request in `scopes`. */
  name: string
  /** The description to display to the user. */
  description?: string
  /** The company's risk rating of the scope. 1.0 only. */
  hint?: ScopeHint
}

/** The offered sign-in methods, each with its initial endpoint and the scopes that it can grant. */
export interface SignInOffers {
  /** The authorization code flow. */
  direct?: { endpoint: string; scopes: string[] }
  /** The device authorization flow. */
  device?: { endpoint: string; scopes: string[] }
  /** Mediated sign-in, with the credential fields that it requires. */
  mediated?: { endpoint: string; scopes: string[]; fields: CredentialField[] }
}

/** The result of discovery, normalized across versions. */
export interface CompanyProfile {
  /** The version in use. */
  readonly version: Version
  /** The versions that the client and the company both support, newest first. */
  readonly versions: readonly Version[]
  /** The company identifier: its issuer, or its origin if it has none. */
  readonly id: string
  /** The self-asserted company name, sanitized for display. Only `domain` is verified. */
  readonly name: string
  /** The verified domain, in lower case. */
  readonly domain: string
  /** The origin that relative URLs resolve against. */
  readonly origin: string
  /** The parsed `poppy.json` of `version`. */
  readonly document: DocumentV01 | DocumentV1
  /** The authorization server metadata, if the company has an issuer. */
  readonly issuer?: IssuerMetadata
  /** The offered scopes. */
  readonly scopes: readonly ScopeInfo[]
  /** The offered sign-in methods. */
  readonly signIn: SignInOffers
  /** The listed APIs of supported types. */
  readonly apis: readonly ApiEntry[]
  /** The conversation endpoint, if there is one. */
  readonly conversations?: ConversationEntry
  /** Present if the company offers the version of the operations extension that `version` uses. */
  readonly operations?: { endpoint?: string; resource?: string }
  /** The endpoint that joins a browser to a Session. */
  readonly browserEndpoint?: string
  /** The tasks endpoint. 1.0 only. */
  readonly tasksEndpoint?: string
}

/** The properties of a profile that each version derives differently. */
export type VersionedProfile = Omit<
  CompanyProfile,
  'version' | 'versions' | 'name' | 'domain' | 'apis' | 'conversations' | 'browserEndpoint'
>
