import type { Site } from '@poppy-kit/core'
import {
  type AgentStatus,
  deriveUserId,
  type Grant,
  issueAccessToken,
  parseOptions,
  SESSION_COOKIE,
  type Session,
  type SiteContext,
  toSiteContext,
} from '@poppy-kit/core'
import {
  ConfigError,
  DELEGATION_TYPE,
  DPOP_TYPE,
  SESSION_JWT_TYPE,
  VERSION_PROFILES,
  type Version,
} from '@poppy-kit/protocol'
import { deriveId, randomId, sha256 } from '@poppy-kit/protocol/node'
import { z } from 'zod'
import { createTestKey, type TestKey } from './as-agent-keys.ts'

/** Options for {@link asAgent}. */
export interface AsAgentOptions {
  /** The account that the user has signed in to. Without one the agent is signed out. */
  account?: string | number
  /** The scopes that the user granted. Required with `account`. */
  scopes?: readonly string[]
  /** Defaults to the first of the site's `versions`. */
  version?: Version
  /** Authenticates with the cookie of a joined browser instead of headers. */
  browser?: boolean
  /** The extensions that the agent supports, with their versions: `{ operations: '3' }`. */
  extensions?: Record<string, string>
  /** The agent's name. Calls with the same name and extensions create users of the same agent. */
  name?: string
}

/** One user of an agent, in one Session. It is itself a Supertest plug-in: `request(app).get('/x').use(agent)`. */
export interface TestAgent {
  /** Sets the credential headers on a Supertest request. */
  (request: { method: string; url: string; set(headers: Record<string, string>): unknown }): void
  /** Returns the credential headers for one request, for other HTTP clients. Each result is single-use. */
  headers(method: string, url: string): Record<string, string>
  /** The agent's `client_id`. */
  readonly clientId: string
}

const optionsSchema = z
  .strictObject({
    account: z.union([z.string().min(1), z.number().transform(String)]).optional(),
    scopes: z.array(z.string()).min(1).optional(),
    version: z.custom<Version>().optional(),
    browser: z.boolean().default(false),
    extensions: z.record(z.string(), z.string()).default({}),
    name: z.string().min(1).default('Test agent'),
  })
  .refine(({ account, scopes }) => !account === !scopes, 'expected account and scopes together, or neither')

/** The state of one simulated user. */
interface User {
  site: SiteContext
  version: Version
  agent: { id: string; name: string; keyless: false }
  agentStatus: AgentStatus
  key: TestKey
  extensions: [string, string][]
  sub: string
  sid: string
  grant?: Grant
  session?: Session
}

let processKey: TestKey | undefined

/**
 * Creates credentials that the site verifies like any agent's. The agent is registered in the site's store, so
 * nothing is fetched, and it counts as vetted.
 *
 * @example
 * const reader = await asAgent(site, { account: 42, scopes: ['poppy:read'] })
 * await request(app).post('/bookings').use(reader).expect(403)
 */
export async function asAgent(site: Site, options: AsAgentOptions = {}): Promise<TestAgent> {
  return createTestAgent(toSiteContext(site), options)
}

async function createTestAgent(site: SiteContext, options: AsAgentOptions): Promise<TestAgent> {
  const { account, scopes, browser, extensions, name, ...requested } = parseOptions('asAgent', optionsSchema, options)
  const version = site.versions.find((served) => served === (requested.version ?? served))
  if (!version)
    throw new ConfigError(
      'invalid_option',
      `asAgent: version must be ${site.versions.join(' or ')}; received ${JSON.stringify(requested.version)}.`,
    )
  if (browser && !site.registry.has('browserSession')) {
    throw new ConfigError('missing_step', 'asAgent({ browser: true }) needs browserSession() on the site.')
  }
  const granted = site.scopes.require(scopes ?? [])
  processKey ??= createTestKey()
  const key = processKey
  const agentStatus = await registerAgent(site, key, name, extensions)
  const agent = { id: agentStatus.clientId, name, keyless: false } as const
  const ids = { sub: randomId(), sid: randomId() }
  const user: User = { site, version, agent, agentStatus, key, extensions: Object.entries(extensions), ...ids }
  if (account) user.grant = await signIn(user, account, granted)
  if (VERSION_PROFILES[version].storesSessions)
    user.session = await site.sessions.start(agentStatus, getUserId(user), user.grant)

  const headers = await (browser ? joinBrowser(user) : signRequests(user))
  const plugIn = (request: Parameters<TestAgent>[0]): void => void request.set(headers(request.method, request.url))
  return Object.assign(plugIn, { headers, clientId: agent.id })
}

/** The id holds the key's thumbprint, so that test processes which share a store do not replace each other's keys. */
async function registerAgent(
  site: SiteContext,
  key: TestKey,
  name: string,
  extensions: Record<string, string>,
): Promise<AgentStatus> {
  const clientId = `https://agent.invalid/${deriveId(key.thumbprint, name, JSON.stringify(extensions))}`
  await site.policy.refresh()
  if (!site.policy.getStatus(clientId).registered) {
    await site.agents.register({
      client_id: clientId,
      client_name: name,
      jwks: { keys: [{ ...key.jwk, kid: key.thumbprint }] },
      extensions: Object.fromEntries(Object.entries(extensions).map(([value, version]) => [value, { version }])),
    })
  }
  return site.policy.getStatus(clientId)
}

function getUserId({ agent, sub }: User): string {
  return deriveUserId(agent.id, sub)
}

async function signIn(user: User, account: string, scopes: string[]): Promise<Grant> {
  const { site, version, agent, agentStatus } = user
  const versions = [version]
  const wireScopes = new Map(scopes.map((scope) => [scope, site.scopes.toWireScope(scope, version)]))
  const ttlMs = site.limits.codeSeconds * 1000
  const { id } = await site.grants.approve({
    method: 'direct',
    agent,
    agentStatus,
    account,
    scopes: wireScopes,
    versions,
    ttlMs,
  })
  return site.grants.redeem(id, {
    versions,
    scopes,
    userId: VERSION_PROFILES[version].storesSessions ? getUserId(user) : undefined,
  })
}

async function signRequests(user: User): Promise<TestAgent['headers']> {
  const { site, version, agent, agentStatus, key, grant, session } = user
  const tokenParameters = { version, agent, agentStatus, jkt: session && key.thumbprint }
  const token =
    grant || session ? (await issueAccessToken(site, tokenParameters, grant, session)).access_token : undefined
  const nonce = await site.hooks.nonces?.getCurrent()

  return (method, url) => {
    // The site compares `htu` with its configured origin, not with the test server's address.
    const htu = site.urls.publicUrl(new URL(url, site.urls.origin).pathname)
    const requestClaims = { htm: method.toUpperCase(), htu, ath: token && sha256(token) }
    return HEADER_CODECS[version](user, requestClaims, token, nonce)
  }
}

type HeaderCodec = (user: User, requestClaims: object, token?: string, nonce?: string) => Record<string, string>

const HEADER_CODECS: Record<Version, HeaderCodec> = {
  '0.1': ({ key }, requestClaims, token, nonce) => ({
    Authorization: `DPoP ${token}`,
    DPoP: key.sign({ typ: DPOP_TYPE, jwk: key.jwk }, { ...requestClaims, nonce }),
  }),
  '1.0'({ site, version, agent, key, sub, sid, extensions }, requestClaims, token) {
    const kid = key.thumbprint
    const delegation = key.sign({ typ: DELEGATION_TYPE, kid }, { iss: agent.id, cnf: { jwk: key.jwk } }, 3600)
    const claims = { iss: agent.id, aud: site.identifier, sub, sid, ...requestClaims }
    const declared = extensions.map(([name, value]) => `${JSON.stringify(name)};v=${JSON.stringify(value)}`).join(', ')
    return {
      'Poppy-Version': version,
      'Poppy-Session': key.sign({ typ: SESSION_JWT_TYPE, kid, poppy_dlg: delegation }, claims),
      ...(declared && { 'Poppy-Extensions': declared }),
      ...(token && { Authorization: `Bearer ${token}` }),
    }
  },
}

async function joinBrowser(user: User): Promise<TestAgent['headers']> {
  const { site, version, agent, agentStatus, grant, session, sid, extensions } = user
  const cookie = randomId(32)
  const browser = {
    version,
    clientId: agent.id,
    agentName: agent.name,
    userId: getUserId(user),
    sessionId: session?.id ?? `ses_${sid}`,
    grantId: grant?.id,
    ...(!VERSION_PROFILES[version].storesSessions && { sid, extensions }),
    overridesLogin: Boolean(session ?? grant),
    revision: agentStatus.revision,
    seenAt: Date.now(),
  }
  await site.browserSessions.table.put(sha256(cookie), browser, site.browserSessions.getTtlMs(browser))
  return () => ({ Cookie: `${SESSION_COOKIE}=${cookie}` })
}
