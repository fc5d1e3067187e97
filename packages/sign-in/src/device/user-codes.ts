import { randomInt } from 'node:crypto'
import type { Priority, RequestContext } from '@poppy-kit/core'
import { getNetworkPrefix } from '@poppy-kit/protocol'
import { deriveId, sha256 } from '@poppy-kit/protocol/node'
import { consumeAttempt } from '../attempt-limits.ts'
import type { SignInContext } from '../context.ts'
import { explainAttemptLimit } from '../pages/link-errors.ts'

/** Consonants only, so that a code forms no word and has no letter that resembles a digit (RFC 8628 §6.1). */
const USER_CODE_ALPHABET = 'BCDFGHJKLMNPQRSTVWXZ'
const NETWORK_LIMIT_FACTOR = 20

/** Generates and stores a unique user code, such as `KTRP-LNVC`, for the request `id`. */
export async function reserveUserCode(
  signIn: SignInContext,
  id: string,
  priority: Priority | undefined,
): Promise<string> {
  const generateGroup = (): string =>
    Array.from({ length: 4 }, () => USER_CODE_ALPHABET[randomInt(USER_CODE_ALPHABET.length)]).join('')
  const code = `${generateGroup()}-${generateGroup()}`
  const ttlMs = signIn.settings.limits.decisionSeconds * 1000
  const isReserved = await signIn.requests.userCodes.add(sha256(code), id, ttlMs, priority)
  return isReserved ? code : reserveUserCode(signIn, id, priority)
}

/** Converts user input to the `XXXX-XXXX` form. Returns `undefined` unless it has exactly eight letters. */
export function normalizeUserCode(enteredCode: string): string | undefined {
  const letters = enteredCode.toUpperCase().replace(/[^\p{L}\p{N}]/gu, '')
  return /^[A-Z]{8}$/.test(letters) ? `${letters.slice(0, 4)}-${letters.slice(4)}` : undefined
}

/** Returns the id of the request that `code` identifies. Failed attempts are rate-limited (RFC 8628 §5.1). */
export async function lookUpUserCode(
  { site, settings, requests }: SignInContext,
  ctx: RequestContext,
  account: string,
  code: string,
): Promise<string | undefined> {
  const { deviceGuesses, decisionSeconds } = settings.limits
  const name = 'deviceGuesses'
  const releaseAttempt = await consumeAttempt(site, decisionSeconds * 1000, [
    { name, key: deriveId('account', account), limit: deviceGuesses },
    { name, key: deriveId('network', getNetworkPrefix(ctx.ip)), limit: deviceGuesses * NETWORK_LIMIT_FACTOR },
  ]).catch((error) => explainAttemptLimit(ctx, error))
  const id = await requests.userCodes.get(sha256(code))
  if (id) await releaseAttempt()
  return id
}
