import {
  alternativeSchema,
  checkReferences,
  createRouter,
  type Endpoint,
  functionSchema,
  type Handler,
  jsonReply,
  parseOptions,
  positiveInteger,
  type SiteContext,
  toWireAlternative,
} from '@poppy-kit/core'
import { type Alternative, ConfigError, hasCapability } from '@poppy-kit/protocol'
import { requireAuth } from '@poppy-kit/verifier'
import { z } from 'zod'
import { createFeedbackEndpoint, type OnFeedback } from './feedback.ts'
import { loadSkills, type SkillSource, skillSourceSchema } from './skills.ts'

export type { Feedback } from './feedback.ts'

/** The options of `tasks`. */
export interface TasksOptions {
  /** What agents cannot do here on any channel, and what to do instead. A reference's `url` may be a path. */
  excluded?: { task: string; alternative?: Alternative }[]
  /** How-to guides for agents: the path of each `SKILL.md` or of its directory, or an archive. They are read at start. */
  skills?: SkillSource[]
  /**
   * Receives reports of tasks that an agent could not complete, and may return an alternative. The text is untrusted.
   */
  onFeedback?: OnFeedback
  /** The maximum reports per minute from the unvetted agents of one domain. Defaults to 600. */
  feedbackPerMinute?: number
}

const optionsSchema = z.strictObject({
  excluded: z
    .array(z.strictObject({ task: z.string().trim().min(1), alternative: alternativeSchema.optional() }))
    .default([]),
  skills: z.array(skillSourceSchema).default([]),
  onFeedback: functionSchema<OnFeedback>().optional(),
  feedbackPerMinute: positiveInteger(600),
})

/**
 * Publishes excluded tasks and skills to 1.0 agents, and receives their feedback (1.0 §9).
 *
 * @example
 * app.use(tasks(site, { excluded: [{ task: 'Change the payout account' }], skills: ['./skills/extend-stay'] }))
 */
export function tasks(site: SiteContext, options: TasksOptions = {}): Handler {
  const { excluded, skills: sources, onFeedback, feedbackPerMinute } = parseOptions('tasks', optionsSchema, options)
  if (!hasCapability(site.versions, 'hasTasks')) {
    throw new ConfigError(
      'version_required',
      `tasks() requires Poppy 1.0, but versions is [${site.versions.join(', ')}]. Add '1.0' to createSite({ versions }).`,
    )
  }
  const { registry, urls } = site
  const skills = loadSkills(site, sources)
  const listing = {
    excluded_tasks: excluded.map(({ task, alternative }) => ({
      task,
      alternative: alternative && toWireAlternative(site, alternative),
    })),
    skill_index: skills.index,
    feedback: onFeedback && { endpoint: urls.endpoint('feedback') },
  }
  registry.register('tasks', { state: 'ephemeral' })
  registry.addMetadata(() => ({ '1.0': { tasks: { endpoint: urls.endpoint('tasks') } } }))
  registry.addValidator(() => {
    for (const { alternative } of listing.excluded_tasks) checkReferences(site, alternative)
  })

  const reply = jsonReply(200, listing, { 'Cache-Control': `private, max-age=${site.limits.documentCacheSeconds}` })
  const endpoints: Endpoint[] = [
    {
      kind: 'api',
      path: urls.path('tasks'),
      GET: (ctx) => requireAuth(ctx, '1.0').then(() => reply),
    },
    ...skills.endpoints,
  ]
  if (onFeedback) endpoints.push(createFeedbackEndpoint(site, onFeedback, feedbackPerMinute))
  return createRouter(site, endpoints)
}
