import { setTimeout as sleep } from 'node:timers/promises'
import { checkAccount, type Quota, toAccountId, toSessionEventSubject } from '@poppy-kit/core'
import { getNetworkPrefix, invalidGrant, ProtocolError } from '@poppy-kit/protocol'
import { deriveId } from '@poppy-kit/protocol/node'
import { consumeAttempt } from '../attempt-limits.ts'
import { negotiateScopes, toAgentDisplayInfo } from '../scope-negotiation.ts'
import { emitSignInDenied, type MediatedContext, type MediatedResult, requireFieldValue } from './context.ts'
import { sendOneTimeCode } from './one-time-codes.ts'
import type { Credentials } from './options.ts'

/** The ratio of an account's total limit to its per-agent limit, so that one agent cannot lock the account. */
const AGENTS_PER_ACCOUNT = 4
const VETTED_LIMIT_FACTOR = 10

/** Verifies the credentials that `getField` returns. Throws `invalid_grant` if they are incorrect. */
export async function submitCredentials(
  flow: MediatedContext,
  scope: string | undefined,
  getField: (name: string) => unknown,
): Promise<MediatedResult> {
  const { signIn, mediated, ctx, client, session } = flow
  const { site, settings, requests } = signIn
  const { agent, agentStatus, versions } = client
  const scopes = await negotiateScopes(signIn, client, 'mediated', mediated.scopes, scope)
  const credentials = Object.fromEntries(
    mediated.fields.map(({ name }) => [name, requireFieldValue(name, getField(name))]),
  )
  await requests.consumeRequestQuota(ctx, agentStatus)
  const releaseAttempt = await consumeCredentialAttempt(flow, credentials)

  // An unknown account usually fails faster than an incorrect password. A minimum delay prevents enumeration.
  const earliestFailure = sleep(settings.limits.mediatedFailureMs, undefined, { ref: false })
  const attempt = {
    agent: toAgentDisplayInfo(site, agent),
    vetted: agentStatus.vetted,
    scopes: [...scopes.keys()],
    ip: ctx.ip,
  }
  const account = toAccountId('mediated.check', await mediated.check(credentials, attempt))
  if (account === undefined || !(await ctx.isolation.actAs(ctx, account))) {
    emitSignInDenied(flow)
    await earliestFailure
    throw invalidGrant('The credentials were not accepted.')
  }
  await releaseAttempt()
  if (session) checkAccount(session, account)

  // Create the grant before sending a code, so that a password reset or a disconnect revokes the pending sign-in.
  const ttlMs = settings.limits.decisionSeconds * 1000
  const grant = await site.grants.approve({ method: 'mediated', agent, agentStatus, account, scopes, versions, ttlMs })
  const wasDisconnected = await signIn.disconnectedAgents?.has(account, agent.id)
  if (mediated.sendCode) {
    const canSkipCode = !wasDisconnected && (await mediated.needsCode?.({ ...attempt, account })) === false
    return canSkipCode ? { grant } : sendOneTimeCode(flow, grant, attempt)
  }
  if (!wasDisconnected) return { grant }
  await site.grants.revoke(grant, 'disconnect')
  emitSignInDenied(flow, account)
  throw new ProtocolError(400, 'access_denied', 'The user disconnected this agent. Use Direct or Device sign-in.')
}

/** Counts attempts by the submitted account name, so that unknown and existing accounts are limited identically. */
async function consumeCredentialAttempt(
  flow: MediatedContext,
  credentials: Credentials,
): Promise<() => Promise<unknown>> {
  const { signIn, mediated, ctx, client, session } = flow
  const { mediatedWindowSeconds, mediatedAccountFailures, mediatedAgentFailures } = signIn.settings.limits
  const { vetted, agentKey, domainKey } = client.agentStatus
  const agent = vetted ? agentKey : domainKey
  const account = normalizeAccountKey(String(await mediated.accountKey(credentials)))
  const createAgentQuota = (factor: number, ...key: string[]): Quota => ({
    name: 'mediatedAgentFailures',
    limit: mediatedAgentFailures * factor,
    key: deriveId(...key),
  })
  const createAccountQuota = (factor: number, ...key: string[]): Quota => ({
    name: 'mediatedAccountFailures',
    limit: mediatedAccountFailures * factor,
    key: deriveId(...key),
  })
  const quotas = [
    ...(vetted ? [] : [createAgentQuota(1, 'network', getNetworkPrefix(ctx.ip))]),
    createAgentQuota(vetted ? VETTED_LIMIT_FACTOR : 1, 'agent', agent),
    ...(session ? [createAccountQuota(AGENTS_PER_ACCOUNT, 'user', session.userId)] : []),
    createAccountQuota(1, 'pair', agent, account),
    // Domains are cheap, so unvetted agents have a separate counter and cannot exhaust that of vetted agents.
    createAccountQuota(AGENTS_PER_ACCOUNT, vetted ? 'vetted' : 'unvetted', account),
  ]
  const subject = session && toSessionEventSubject(session)
  const quotasWithSubject = quotas.map((quota) => ({ ...quota, subject }))
  return consumeAttempt(signIn.site, mediatedWindowSeconds * 1000, quotasWithSubject, client.agentStatus)
}

/** Removes the differences that an account lookup may ignore, so that variants of a name share one counter. */
function normalizeAccountKey(name: string): string {
  return name
    .normalize('NFKD')
    .toUpperCase()
    .replace(/\+.*(?=@)|[^\p{L}\p{N}]/gu, '')
    .replace(/^0+/, '')
}
