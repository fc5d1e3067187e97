import type { Grant, RequestContext, Session } from '@poppy-kit/core'
import { invalidRequest } from '@poppy-kit/protocol'
import type { SignInContext } from '../context.ts'
import type { RequestingClient } from '../scope-negotiation.ts'
import type { MediatedSettings } from './options.ts'

/** The context of one mediated sign-in request, in either protocol version. */
export interface MediatedContext {
  signIn: SignInContext
  mediated: MediatedSettings
  ctx: RequestContext
  client: RequestingClient
  /** In 0.1, the Session that is signing in. */
  session?: Session
}

export interface CodeRequired {
  signInId: string
  sentTo: string
  expiresAt: number
}

/** A grant that is ready to redeem, or the details of the one-time code that is required first. */
export type MediatedResult = { grant: Grant } | CodeRequired

const MAX_VALUE_LENGTH = 1024

export function requireFieldValue(name: string, value: unknown): string {
  if (typeof value === 'string' && value !== '' && value.length <= MAX_VALUE_LENGTH) return value
  // The value may be a credential, so only its type or length is reported.
  const received = typeof value === 'string' ? `${value.length} characters` : typeof value
  throw invalidRequest(`${name} must be a string of 1 to ${MAX_VALUE_LENGTH} characters; received ${received}.`)
}

export function emitSignInDenied({ signIn, client, session }: MediatedContext, account?: string): void {
  signIn.site.events.emit('signin.denied', {
    agentId: client.agent.id,
    userId: session?.userId,
    sessionId: session?.id,
    account,
    version: client.versions[0],
    method: 'mediated',
  })
}
