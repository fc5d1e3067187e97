import { randomInt } from 'node:crypto'
import { consumeQuota, type Grant, isRevoked, toSessionEventSubject } from '@poppy-kit/core'
import { invalidGrant, ProtocolError, sanitizeLine } from '@poppy-kit/protocol'
import { deriveId, randomId, sha256 } from '@poppy-kit/protocol/node'
import type { OneTimeCodeRecord } from '../request-repository.ts'
import { type CodeRequired, emitSignInDenied, type MediatedContext, type MediatedResult } from './context.ts'
import type { MediatedAttempt } from './options.ts'

/** Limiting the codes sent per account also limits the guesses of an attacker who has the password. */
export async function sendOneTimeCode(
  flow: MediatedContext,
  grant: Grant,
  attempt: MediatedAttempt,
): Promise<CodeRequired> {
  const { signIn, mediated, client, session } = flow
  const { site, settings, requests } = signIn
  const { codesPerAccount, codeGuesses, mediatedWindowSeconds } = settings.limits
  const { account, expiresAt } = grant
  const quota = { name: 'codesPerAccount', limit: codesPerAccount, key: deriveId('account', account) }
  const subject = { ...(session && toSessionEventSubject(session)), account }
  await consumeQuota(site, { ...quota, windowMs: mediatedWindowSeconds * 1000, subject }, client.agentStatus)

  const code = String(randomInt(1_000_000)).padStart(6, '0')
  const hint = await mediated.sendCode?.({ ...attempt, account, code })
  // The hook may return its mailer's result by mistake, or a hint that contains the code. Neither may reach the agent.
  const sentTo =
    typeof hint === 'string' && !hint.includes(code) ? sanitizeLine(hint, 200) : 'The usual contact address'
  const signInId = `msi_${randomId(32)}`
  const record = {
    clientId: client.agent.id,
    sessionId: session?.id,
    grantId: grant.id,
    digest: deriveId(signInId, code),
    guessesLeft: codeGuesses,
    sentTo,
    expiresAt,
  }
  await requests.oneTimeCodes.put(
    sha256(signInId),
    record,
    requests.getRecordTtlMs(record),
    client.agentStatus.priority,
  )
  return { signInId, sentTo, expiresAt }
}

/** Verifies a one-time code. Returns `undefined` if this agent (in 0.1, this Session) has no such pending sign-in. */
export async function submitOneTimeCode(
  flow: MediatedContext,
  signInId: string,
  enteredCode: string,
): Promise<MediatedResult | undefined> {
  const { signIn, mediated, client, session } = flow
  const { site, requests } = signIn
  const id = sha256(signInId)
  const record = await requests.oneTimeCodes.get(id)
  if (record?.clientId !== client.agent.id || record.sessionId !== session?.id) return undefined
  const grant = await site.grants.get(record.grantId)
  if (grant?.state === 'active') return undefined

  // Decrement `guessesLeft` before verifying the code, so that concurrent attempts cannot exceed the limit.
  const { digest, guessesLeft, sentTo, expiresAt } = (await requests.oneTimeCodes.update(
    id,
    (current) => {
      if (!current || current.guessesLeft <= 0) throw createAttemptsExhaustedError()
      if (current.expiresAt <= Date.now())
        throw new ProtocolError(400, 'expired_token', 'The one-time code has expired.')
      return { value: { ...current, guessesLeft: current.guessesLeft - 1 }, ttlMs: requests.getRecordTtlMs(current) }
    },
    client.agentStatus.priority,
  )) as OneTimeCodeRecord
  if (!grant || isRevoked(client.agentStatus, grant.revision)) throw invalidGrant('The sign-in has been revoked.')

  const isCorrect = mediated.checkCode
    ? (await mediated.checkCode({ account: grant.account, code: enteredCode.trim() })) === true
    : deriveId(signInId, enteredCode.replace(/[\s-]/g, '')) === digest
  if (isCorrect) {
    await signIn.disconnectedAgents?.remove(grant.account, grant.clientId)
    return { grant }
  }
  if (guessesLeft > 0) return { signInId, sentTo, expiresAt }
  emitSignInDenied(flow, grant.account)
  throw createAttemptsExhaustedError()
}

function createAttemptsExhaustedError(): ProtocolError {
  return invalidGrant('The attempt limit for the one-time code was reached. Start a new sign-in.')
}
