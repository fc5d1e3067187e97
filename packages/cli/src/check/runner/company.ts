import type { Identity, SigningKey } from '@poppy-kit/agent'
import type { DocumentV1, DocumentV01, IssuerMetadata, JsonObject } from '@poppy-kit/protocol'
import {
  type AdoptionStep,
  type Check,
  CheckRecorder,
  CheckSkipped,
  type Finding,
  type ReportVersion,
} from './findings.ts'
import type { HttpClient } from './http-client.ts'

/** One version's `poppy.json`, parsed (`document`) and unparsed (`raw`). */
export type PublishedDocument = (
  | { version: '0.1'; document: DocumentV01 }
  | { version: '1.0'; document: DocumentV1 }
) & {
  raw: JsonObject
  /** The version in the report and in `Poppy-Version`. `version` selects the checks, and is 1.0 for a 0.4 document. */
  wireVersion: ReportVersion
}

/** The state shared by the checks of all versions. */
export interface CheckContext {
  /** Sends every request. */
  httpClient: HttpClient
  /** The findings recorded so far. */
  findings: Finding[]
  /** The test agent's identity, if the company can fetch its client metadata. */
  identity: Identity | undefined
  /** A second published key of the test agent, for the checks of PS384 signatures. */
  ps384Key: SigningKey | undefined
  /** Set once the company has authenticated the test agent. After that, agent policy cannot explain a rejection. */
  isAgentAuthenticated: boolean
}

/** A company in one version, with the metadata discovered so far. */
export type Company = PublishedDocument & {
  context: CheckContext
  /** The origin of its website. */
  origin: string
  /** Its authorization server's metadata, if it has one. */
  issuer?: IssuerMetadata
  /** The steps that only a signed-in agent can verify, and that none has verified. */
  unverifiedSteps: Set<AdoptionStep>
}

export type CompanyV01 = Extract<Company, { version: '0.1' }>
export type CompanyV1 = Extract<Company, { version: '1.0' }>

/** An origin that never resolves (RFC 6761 §6.4). It is used in claims and never requested. */
export const INVALID_ORIGIN = 'https://elsewhere.invalid'

/** Returns the `aud` of a 1.0 Session JWT (1.0 §3.2). */
export function getSessionAudience({ issuer, origin }: CompanyV1): string {
  return issuer?.issuer ?? origin
}

export function createRecorder({ context, wireVersion }: Company, step: AdoptionStep): CheckRecorder {
  return new CheckRecorder(context.findings, step, wireVersion)
}

/** Returns the test agent's identity. If there is none, records `check` as skipped. */
export function getIdentityOrSkip(
  company: Company,
  recorder: CheckRecorder,
  check: Omit<Check, 'fix'>,
): Identity | undefined {
  if (!company.context.identity) skipForNoSession(company, recorder, check)
  return company.context.identity
}

export function skipForNoSession({ context }: Company, recorder: CheckRecorder, check: Omit<Check, 'fix'>): void {
  const fix = 'Host an identity from poppy keygen, and pass it with --identity.'
  if (context.identity) recorder.skipCheck(check, 'The site did not start a Session for the agent.')
  else recorder.skipCheck(check, 'The site cannot fetch the client metadata of an agent on this machine.', fix)
}

/** Returns the test agent's identity with its PS384 key, or skips the running check. */
export function requirePs384Identity({ context: { identity, ps384Key } }: Company): Identity {
  if (identity && ps384Key) return { ...identity, key: ps384Key }
  throw new CheckSkipped('The identity has no PS384 key.', 'Create a new identity with poppy keygen.')
}

export const ALLOW_AGENT_FIX =
  'Allow or register this agent at the site, and make sure that the site can fetch its client metadata and keys.'

/** Appends `path` to the path of `endpoint`, which may have a trailing slash or a query. */
export function joinUrl(endpoint: string, path: string): string {
  return endpoint.replace(/\/?(?=[?#]|$)/, `/${path}`)
}

/** Returns the first `limit` items and records a skip for the rest, so that a site cannot cause unbounded work. */
export function limitItems<T>(items: readonly T[], recorder: CheckRecorder, check: Omit<Check, 'fix'>, limit = 5): T[] {
  if (items.length > limit) recorder.skipCheck(check, `Only the first ${limit} of ${items.length} were checked.`)
  return items.slice(0, limit)
}

/** The sign-in types that a company offers. */
export interface SignInTypes {
  /** Whether it offers the authorization code grant. */
  direct: boolean
  /** Whether it offers the device authorization grant (RFC 8628). */
  device: boolean
  /** The scopes of direct sign-in, if the version lists scopes per sign-in type. */
  directScopes?: string[]
  /** The scopes of device sign-in, if the version lists scopes per sign-in type. */
  deviceScopes?: string[]
  /** The URL of mediated sign-in, if the version has a separate endpoint for it. */
  mediatedEndpoint?: string
}

/** The version differences that the shared checks depend on. Each method takes a company of the adapter's version. */
export interface VersionAdapter {
  /** Whether the origin that serves `poppy.json` after redirects is the company's. Otherwise any host may serve it. */
  readonly redirectsDefineOrigin: boolean
  /** Whether `grant_types_supported` must list `refresh_token`. */
  readonly requiresRefreshGrant: boolean
  /** Whether an MCP server that is used only signed out needs resource metadata that lists the issuer. */
  readonly requiresMcpMetadata: boolean
  /** Whether a device authorization request may get `invalid_scope` for a listed scope. */
  readonly mayRejectListedScope: boolean
  /** Whether `verification_uri` must be on the issuer's host or the company's domain. */
  readonly restrictsVerificationHost: boolean
  /** Whether the version is a release candidate: PS384 and descriptions are optional, and it has no minor versions. */
  readonly isReleaseCandidate: boolean
  /** Parses a `poppy.json`, or throws a `ValidationError`. */
  parseDocument(raw: JsonObject): PublishedDocument
  /** Whether `organization.domain` matches the host of `url`. */
  matchesDomain(domain: string, url: URL): boolean
  /** Whether the company offers any sign-in type. */
  offersSignIn(company: Company): boolean
  /** Returns the sign-in types that the company offers. */
  getSignInTypes(company: Company, issuer: IssuerMetadata): SignInTypes
  /** Returns the operations endpoint, if the company lists one that accepts a signed-out Session. */
  getOperationsEndpoint(company: Company): { endpoint: string; resource: string | undefined } | undefined
  /** Returns the join endpoint, if the company lists one with an `/authorize` path. */
  getJoinEndpoint(company: Company): string | undefined
}
