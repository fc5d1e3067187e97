import type { AgentStatus } from '../agents/agent-status.ts'

/**
 * Domains and User IDs cost nothing, and an account costs a registration. `granted` is a caller that holds a user's
 * grant. `browser` is a request with no agent credentials, such as a person who opens a sign-in link.
 */
export type CapacityClass = 'vetted' | 'granted' | 'anonymous' | 'browser'

/** The caller that is charged for the use of a shared resource. */
export interface Consumer {
  /** Selects the shares that apply. */
  readonly capacityClass: CapacityClass
  /** Identifies the account, user or network address, if the resource is limited by it. */
  readonly userKey?: string
  /** Identifies the agent's domain, if the resource is limited by it. */
  readonly domainKey?: string
  /** Identifies the agent, whose revocation deletes the records. */
  readonly agentKey?: string
}

/** One limit on a consumer's use of a resource. */
export interface Share {
  /** Who shares the limit. */
  readonly scope: 'user' | 'domain' | 'class'
  /** Identifies the usage counter. */
  readonly key: string
  /** The maximum usage, in the resource's unit. */
  readonly limit: number
}

const DOMAIN_FRACTION = 1 / 5
const CLASS_FRACTIONS: Partial<Record<CapacityClass, number>> = { anonymous: 1 / 2, browser: 1 / 10 }
/** The remainder of each resource is reserved for vetted agents. */
export const UNVETTED_FRACTION = 0.9

/** Classifies a caller. A signed-in caller is limited by account, because one grant can be used with many User IDs. */
export function toConsumer(
  { vetted, domainKey, agentKey }: AgentStatus,
  { account, userId }: { account?: string; userId?: string } = {},
): Consumer {
  const userKey = account === undefined ? userId : `account ${account}`
  if (vetted) return { capacityClass: 'vetted', userKey, agentKey }
  if (account !== undefined) return { capacityClass: 'granted', userKey, agentKey }
  return { capacityClass: 'anonymous', userKey, domainKey, agentKey }
}

/** Returns the limits on a consumer's use of a resource of size `capacity`, narrowest first. */
export function getShares(
  { capacityClass, userKey, domainKey }: Consumer,
  capacity: number,
  userLimit: number,
): Share[] {
  const shares: Share[] = []
  if (userKey !== undefined) shares.push({ scope: 'user', key: userKey, limit: userLimit })
  if (domainKey !== undefined) shares.push({ scope: 'domain', key: domainKey, limit: capacity * DOMAIN_FRACTION })
  const classFraction = CLASS_FRACTIONS[capacityClass]
  if (classFraction) shares.push({ scope: 'class', key: capacityClass, limit: capacity * classFraction })
  return shares
}
