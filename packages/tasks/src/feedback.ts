import {
  type Awaitable,
  alternativeSchema,
  assumeAccount,
  type Caller,
  checkReferences,
  consumeQuota,
  type Endpoint,
  emptyReply,
  jsonReply,
  parseOptions,
  readJson,
  type SiteContext,
  toEventSubject,
  toWireAlternative,
} from '@poppy-kit/core'
import { type Alternative, parseWire } from '@poppy-kit/protocol'
import { requireAuth } from '@poppy-kit/verifier'
import { z } from 'zod'

/** An agent's report. Both strings are untrusted: never pass them to a model as instructions (1.0 §9.3). */
export interface Feedback {
  /** The task that the agent could not complete, in at most 200 characters. */
  task: string
  /** What went wrong, in at most 2,000 characters. */
  description: string
}

// biome-ignore lint/suspicious/noConfusingVoidType: a listener that only records the report returns nothing.
export type OnFeedback = (feedback: Feedback, caller: Caller) => Awaitable<Alternative | undefined | void>

function createTextSchema(maxLength: number): z.ZodType<string> {
  return z
    .string()
    .refine((text) => text.trim() !== '' && [...text].length <= maxLength, `expected 1 to ${maxLength} characters`)
}

const feedbackSchema = z.object({ task: createTextSchema(200), description: createTextSchema(2000) })

export function createFeedbackEndpoint(site: SiteContext, onFeedback: OnFeedback, perMinute: number): Endpoint {
  return {
    kind: 'api',
    path: site.urls.path('feedback'),
    async POST(ctx) {
      const auth = await requireAuth(ctx, '1.0')
      const { caller, agentStatus } = auth
      const feedback = parseWire(feedbackSchema, await readJson(ctx), 'The report')
      const quota = { name: 'feedbackPerMinute', limit: perMinute, key: agentStatus.domainKey }
      if (!agentStatus.vetted) await consumeQuota(site, { ...quota, subject: toEventSubject(caller) }, agentStatus)
      if (caller.account !== undefined) await assumeAccount(ctx, auth)
      const alternative = await onFeedback(feedback, caller)
      // An expression-bodied listener may return the result of a logger or database call, which must not reach the
      // agent.
      if (typeof alternative !== 'object' || !(alternative?.instructions || alternative?.references))
        return emptyReply(202)
      const wireAlternative = toWireAlternative(site, parseOptions('onFeedback', alternativeSchema, alternative))
      checkReferences(site, wireAlternative)
      return jsonReply(200, wireAlternative)
    },
  }
}
