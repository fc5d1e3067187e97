import { functionSchema, parseOptions, positiveInteger } from '@poppy-kit/core'
import { z } from 'zod'
import type { Respond } from './types.ts'

/** Limits on the storage and work that agents can cause through conversations. */
export interface ConversationLimits {
  /** The maximum size of a request body, a company message and the merged context. */
  messageBytes: number
  /** The number of events retained per conversation. Older events are discarded. */
  eventsKept: number
  /** How long a conversation is retained, from its creation. */
  retentionDays: number
  /** The maximum number of open conversations per user, excluding Direct Conversations. */
  openPerUser: number
  /** A conversation that is inactive for this long no longer counts towards `openPerUser`. */
  idleSeconds: number
  /** The maximum number of queued requests per conversation. */
  queuedRequests: number
  /** The maximum duration of a long poll. */
  waitSeconds: number
  /** A stream ends at the first heartbeat after this duration. */
  streamSeconds: number
  /** The interval between a stream's keep-alive comments. A stream that is not read for two intervals is closed. */
  heartbeatMs: number
  /** The maximum number of open long polls and streams per user, in one process. */
  heldPerUser: number
  /** The maximum number of open long polls and streams per process. One unvetted domain may use half. */
  heldPerProcess: number
  /** The timeout of `respond` for one message. */
  turnTimeoutMs: number
  /** The maximum number of running turns per process. Further turns are queued. */
  concurrentTurns: number
  /** The TTL of a turn's lease: the delay before another process takes over the turn of a crashed process. */
  leaseMs: number
  /** How long a handoff waits for a staff member. */
  handoffSeconds: number
}

/** The messages that the library sends on behalf of the company. */
export interface ConversationTexts {
  /** Sent when `respond` throws or times out. */
  failed: string
  /** Sent when no staff member accepts a handoff. */
  nobodyAvailable: string
  /** Sent with a request to sign in. */
  signIn: string
  /** Sent with a request for more scopes. */
  moreAccess: string
  /** Sent when the agent does not support the operations extension. */
  cannotApprove: string
  /** Sent when an approval matches no operation that this conversation proposed to this caller. */
  unknownApproval: string
  /** Sent when a turn ends while its approved operation is still running. */
  outcomeUnknown: string
}

/** The options of `conversations`. */
export interface ConversationsOptions {
  /** What the assistant helps with, in plain language. Agents read it to decide whether to start a conversation. */
  description: string
  /** Handles one message. The turns of a conversation run one at a time, in order, across all processes. */
  respond: Respond
  /**
   * Whether staff accept handoffs through `staffDesk`. If false, a handoff immediately gets `texts.nobodyAvailable`.
   */
  staff?: boolean
  /** `signed_in` tells agents that the assistant requires an account. */
  access?: 'session' | 'signed_in'
  /** Receives errors that `respond` throws. Defaults to logging them with `console.error`. */
  onError?: (error: unknown, conversationId: string) => unknown
  /** Overrides the messages that the library sends on behalf of the company. */
  texts?: Partial<ConversationTexts>
  /** Overrides the default limits. */
  limits?: Partial<ConversationLimits>
}

/** The options with defaults applied. */
export interface Settings extends Required<ConversationsOptions> {
  texts: ConversationTexts
  limits: ConversationLimits
}

const textSchema = z.string().trim().min(1)

/** A timer duration. Node fires a timer immediately if its delay exceeds 2^31 - 1 ms. */
const createDelaySchema = (fallback: number, unitMs = 1) =>
  z
    .int()
    .positive()
    .max(Math.floor(2 ** 31 / unitMs) - 1)
    .default(fallback)

const optionsSchema = z.strictObject({
  description: textSchema,
  respond: functionSchema<Respond>(),
  staff: z.boolean().default(false),
  access: z.enum(['session', 'signed_in']).default('session'),
  onError: functionSchema<Settings['onError']>().default(() => printError),
  texts: z
    .strictObject({
      failed: textSchema.default('Sorry, something went wrong here, and the answer to that could not be finished.'),
      nobodyAvailable: textSchema.default('Sorry, nobody is available to take this over right now.'),
      signIn: textSchema.default('Please sign in to your account to go on.'),
      moreAccess: textSchema.default('Please allow more access to your account to go on.'),
      cannotApprove: textSchema.default(
        "That needs the user's approval, which this agent cannot pass on. Please use our website.",
      ),
      unknownApproval: textSchema.default(
        'That approval matches nothing on offer in this conversation. Please ask again.',
      ),
      outcomeUnknown: textSchema.default('The outcome is not known yet. Send the same approval again to find out.'),
    })
    .prefault({}),
  limits: z
    .strictObject({
      messageBytes: positiveInteger(64 * 1024),
      eventsKept: positiveInteger(1000),
      retentionDays: positiveInteger(30),
      openPerUser: positiveInteger(20),
      idleSeconds: positiveInteger(86_400),
      queuedRequests: positiveInteger(20),
      waitSeconds: createDelaySchema(25, 1000),
      streamSeconds: positiveInteger(300),
      heartbeatMs: createDelaySchema(25_000),
      heldPerUser: positiveInteger(20),
      heldPerProcess: positiveInteger(10_000),
      turnTimeoutMs: createDelaySchema(120_000),
      concurrentTurns: positiveInteger(500),
      leaseMs: createDelaySchema(15_000),
      handoffSeconds: positiveInteger(300),
    })
    .prefault({}),
})

export function parseSettings(options: ConversationsOptions): Settings {
  return parseOptions('conversations', optionsSchema, options ?? {})
}

function printError(error: unknown, conversationId: string): void {
  console.error(`poppy-kit: a turn of conversation ${conversationId} failed.`, error)
}
