import type { Admission, AdmitRequest, Claim, Count, Priority, Tally } from '@poppy-kit/core'
import { createAdmitOperation, createGetOperation } from './operations.ts'
import type { SlotRouter } from './slot-router.ts'

type Outcome = Omit<Admission, 'values'>

export function getValues(router: SlotRouter, keys: readonly string[]): Promise<(string | undefined)[]> {
  return router.mapBySlot(keys, String, async (part) => {
    const values = (await router.run(createGetOperation(part))) as (string | false)[]
    return values.map((value) => (value === false ? undefined : value))
  })
}

export async function admitRequest(router: SlotRouter, request: AdmitRequest, priority?: Priority): Promise<Admission> {
  const { read, claims, counts } = request
  const slot = claims[0] && router.getSlot(claims[0].key)
  const isInSlot = ({ key }: Claim | Count): boolean => router.getSlot(key) === slot
  const admitInSlots =
    slot !== undefined && claims.every(isInSlot) && counts.every(isInSlot) ? admitInOneSlot : admitAcrossSlots
  const [values, { lostClaim, tallies }] = await Promise.all([
    getValues(router, read),
    admitInSlots(router, claims, counts, priority),
  ])
  return { values, lostClaim, tallies }
}

async function admitInOneSlot(
  router: SlotRouter,
  claims: readonly Claim[],
  counts: readonly Count[],
  priority?: Priority,
): Promise<Outcome> {
  const [lostClaim, ...numbers] = (await router.run(createAdmitOperation(claims, counts, priority))) as [
    number,
    ...number[],
  ]
  if (lostClaim >= 0) return { lostClaim, tallies: [] }
  // Redis returns the remaining TTL, so that `resetAt` is on this machine's clock.
  const now = Date.now()
  const tallies = counts.map((_, n) => ({
    count: numbers[2 * n] as number,
    resetAt: now + (numbers[2 * n + 1] as number),
  }))
  return { lostClaim: undefined, tallies }
}

/**
 * Claims are acquired sequentially: in parallel, two copies of a request could acquire one each and both be rejected.
 * The first claim proves that the request is no replay, so the increments are sent with the last and reverted if it conflicts.
 * A request with two claims therefore needs two round trips.
 */
async function admitAcrossSlots(
  router: SlotRouter,
  claims: readonly Claim[],
  counts: readonly Count[],
  priority?: Priority,
): Promise<Outcome> {
  const acquireClaim = async (claim: Claim): Promise<boolean> =>
    (await admitInOneSlot(router, [claim], [], priority)).lostClaim === undefined
  const count = (amounts: readonly Count[]): Promise<Tally[]> =>
    router.mapBySlot(
      amounts,
      ({ key }) => key,
      async (part) => (await admitInOneSlot(router, [], part, priority)).tallies,
    )

  const last = claims.length > 1 ? claims.at(-1) : undefined
  for (const [index, claim] of (last ? claims.slice(0, -1) : claims).entries()) {
    if (!(await acquireClaim(claim))) return { lostClaim: index, tallies: [] }
  }
  const [isAcquired, tallies] = await Promise.all([!last || acquireClaim(last), count(counts)])
  if (isAcquired) return { lostClaim: undefined, tallies }
  await count(counts.map(({ amount = 1, ...counter }) => ({ ...counter, amount: -amount })))
  return { lostClaim: claims.length - 1, tallies: [] }
}
