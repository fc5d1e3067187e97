import type { ProtocolError } from '@poppy-kit/protocol'
import { type JtiClaims, type Jwt, sha256 } from '@poppy-kit/protocol/node'
import type { SiteContext } from '../site/site-context.ts'
import type { Admission, AdmitRequest, Claim, Priority } from '../store/store.ts'

/** The replay check of a JWT whose signature has been verified. */
export interface ReplayClaim {
  /** Its store group. A sharded store claims the JWTs of one group in one round trip. */
  group: string
  /** The hash of the signer and `jti`. */
  id: string
  /** The JWT's last valid time, in epoch milliseconds. */
  validUntil: number
  /** The JWT's name in error messages. */
  label: string
  /** Creates the endpoint's error for an expired or replayed JWT. */
  createError(description: string): ProtocolError
}

/** Added to a claim's TTL, to cover an in-flight store call and clock skew between servers. */
const MARGIN_MS = 5000

/** `owner` identifies the signer, because a `jti` is unique only per signer. */
export function createReplayClaim(
  jwt: Jwt,
  owner: string,
  { jti, validUntil }: JtiClaims,
  createError: ReplayClaim['createError'],
): ReplayClaim {
  return {
    group: owner.slice(0, 10),
    id: sha256(`${owner} ${jti}`).slice(0, 22),
    validUntil,
    label: jwt.label,
    createError,
  }
}

/** Claims each `jti`, in the same store call as `read` and `counts`. Throws the error of the first replayed JWT. */
export async function claimJtis(
  site: SiteContext,
  candidates: readonly (ReplayClaim | undefined)[],
  priority?: Priority,
  { read = [], counts = [] }: Partial<AdmitRequest> = {},
): Promise<Admission> {
  const now = Date.now()
  const replayClaims = candidates.filter((claim) => claim !== undefined)
  const claims = replayClaims.map(({ group, id, validUntil, label, createError }): Claim => {
    // If validation was slow, the record of the JWT's first use may already have expired.
    if (validUntil < now) throw createError(`${label} has expired.`)
    const key = site.storage.key('seen', `${group}.${id}`)
    return { key, ttlMs: Math.ceil(validUntil - now) + site.limits.storeTimeoutMs + MARGIN_MS }
  })
  const result = await site.storage.admit({ read, claims, counts }, priority)
  const replayed = result.lostClaim === undefined ? undefined : replayClaims[result.lostClaim]
  if (replayed) throw replayed.createError(`${replayed.label}'s jti was used before. Sign a new one for each request.`)
  return result
}
