import { VERSIONS, type Version } from '@poppy-kit/protocol'
import { deriveId, randomId, sha256 } from '@poppy-kit/protocol/node'
import { toConsumer } from '../capacity/shares.ts'
import type { SiteContext } from '../site/site-context.ts'
import type { Priority } from '../store/store.ts'
import type { Table } from '../store/table.ts'
import type { Grant } from './grants.ts'

/**
 * The stored record of an access token. It is immutable: a token keeps the account and scopes that it was issued with.
 */
export interface AccessToken {
  /** The protocol version in which it was issued. */
  version: Version
  /** The agent that it was issued to. */
  clientId: string
  /** The agent's self-asserted name. */
  agentName: string
  /** In 0.1, where a token belongs to one Session. */
  session?: { id: string; userId: string }
  /** The grant that it depends on. A signed-out token has none. */
  grant?: { id: string; account: string }
  /** Its scopes, by declared name. */
  scopes: string[]
  /** The DPoP key that it is bound to. */
  jkt?: string
  /** The MCP server that it is for. Without one it works everywhere else. */
  resource?: string
  /** The policy revision at which it was issued. */
  revision: number
  /** The expiry time, in epoch milliseconds. */
  expiresAt: number
}

/** What a refresh token identifies. */
export interface RefreshToken {
  /** The grant that it depends on. */
  grantId: string
  /** The number of rotations. Only public clients' tokens rotate. */
  generation: number
}

export type TokenKind = 'access' | 'refresh'

interface TokenPrefix {
  readonly version: Version
  readonly kind: TokenKind
}

const PREFIXES = new Map<string, TokenPrefix>(
  VERSIONS.flatMap((version) =>
    (['access', 'refresh'] as const).map((kind) => [getTokenPrefix(version, kind), { version, kind }]),
  ),
)
const PREFIX_LENGTH = getTokenPrefix('0.1', 'access').length

function getTokenPrefix(version: Version, kind: TokenKind): string {
  return `poppy${version.replace('.', '')}_${kind === 'access' ? 'at' : 'rt'}_`
}

/** Returns a token's version and kind, or `undefined` if the kit did not issue it. */
export function parseTokenPrefix(token: string): TokenPrefix | undefined {
  return PREFIXES.get(token.slice(0, PREFIX_LENGTH))
}

function generateToken(version: Version, kind: TokenKind): string {
  return getTokenPrefix(version, kind) + randomId(32)
}

/**
 * A public client's rotated tokens are derived from its first, so one record covers every generation. The derivation
 * needs `grantId`, which never leaves the server, so a client cannot compute the next token.
 */
function deriveRefreshToken(firstToken: string, { grantId, generation }: RefreshToken): string {
  return generation === 0
    ? firstToken
    : `${firstToken}.${generation}.${deriveId(firstToken, grantId, String(generation))}`
}

/** The token that replaces `token`, now that its grant has been rotated. */
export function getRotatedToken(token: string, { id, rotation }: Grant): string {
  return deriveRefreshToken(token.replace(/\..*/s, ''), { grantId: id, generation: rotation?.generation ?? 0 })
}

/** Tokens are random, and are stored only under their hashes. */
export class TokenRepository {
  readonly access: Table<AccessToken>
  readonly #refresh: Table<Pick<RefreshToken, 'grantId'>>
  readonly #site: SiteContext

  constructor(site: SiteContext) {
    this.#site = site
    this.access = site.storage.table('access')
    this.#refresh = site.storage.table('refresh')
  }

  async issueAccess(record: AccessToken): Promise<string> {
    const token = generateToken(record.version, 'access')
    const consumer = toConsumer(this.#site.policy.getStatus(record.clientId), {
      account: record.grant?.account,
      userId: record.session?.userId,
    })
    const change = this.access.change(sha256(token), record, record.expiresAt - Date.now())
    await this.#site.storeUsage.writeRecord(consumer, change, { agentId: record.clientId })
    return token
  }

  async issueRefresh(grant: Grant, version: Version, priority?: Priority): Promise<string> {
    const token = generateToken(version, 'refresh')
    await this.#refresh.put(sha256(token), { grantId: grant.id }, grant.expiresAt - Date.now(), priority)
    return token
  }

  async findRefresh(token: string): Promise<RefreshToken | undefined> {
    const [firstToken = '', generation = 0] = token.split('.', 2)
    const record = await this.#refresh.get(sha256(firstToken))
    const found = record && { grantId: record.grantId, generation: Number(generation) }
    return found && sha256(deriveRefreshToken(firstToken, found)) === sha256(token) ? found : undefined
  }
}
