import {
  type Alternative,
  alternativeSchema,
  createKnownListSchema,
  isJsonObject,
  parseSecureUrl,
} from '@poppy-kit/protocol'
import { z } from 'zod'
import { followRedirects } from '../discovery/documents.ts'
import { createInvalidResponseError, createNotOfferedError, PoppyError } from '../errors.ts'
import { toResponseError } from '../http/error-responses.ts'
import { createJsonGet, createJsonPost } from '../http/requests.ts'
import { optional, parseResponse } from '../http/response-parsing.ts'
import { discardBody } from '../http/transport.ts'
import type { SessionContext } from '../session-context.ts'
import type { CallOptions } from '../time.ts'

/** Instructions that the company publishes for agents. A skill grants no access and approves nothing. */
export interface Skill {
  /** The skill's name. */
  name: string
  /** What the skill does and when to use it. */
  description: string
  /** The format: a single `SKILL.md` file, or an archive. */
  type: 'skill-md' | 'archive'
  /** The absolute URL of the content. */
  url: string
  /** The content's digest, as `sha256:` and 64 hexadecimal digits. */
  digest: string
}

/** The response of a 1.0 company's tasks endpoint (1.0 §9). */
export interface Tasks {
  /** Tasks that an agent cannot perform through any of the company's interfaces. */
  excluded: { task: string; alternative?: Alternative }[]
  /** The published skills. */
  skills: Skill[]
  /** The URL that accepts feedback, if there is one. */
  feedbackEndpoint?: string
}

/** A report of a task that the agent could not complete. */
export interface Feedback {
  /** The user's task, in at most 200 characters. */
  task: string
  /** What prevented it, in at most 2,000 characters. */
  description: string
}

const SKILL_INDEX_SCHEMA = 'https://schemas.agentskills.io/discovery/0.2.0/schema.json'
const MAX_SKILL_BYTES = 16 * 1024 * 1024

const tasksSchema = z.object({
  excluded_tasks: z.array(z.object({ task: z.string(), alternative: optional(alternativeSchema) })).default([]),
  skill_index: z.unknown().optional(),
  feedback: optional(z.object({ endpoint: z.string() })),
})
const skillSchema = z.object({
  name: z.string(),
  description: z.string(),
  type: z.enum(['skill-md', 'archive']),
  url: z.string(),
  digest: z.string().regex(/^sha256:[\da-f]{64}$/),
})
const indexSchema = z.object({ skills: createKnownListSchema(['skill-md', 'archive'], skillSchema) })

/** Parses a tasks response. Relative skill URLs resolve against `endpoint`. */
export function parseTasks(value: unknown, endpoint: string): Tasks {
  const { excluded_tasks, skill_index: index, feedback } = parseResponse(tasksSchema, value, 'The tasks response')
  const isSupportedSchema = isJsonObject(index) && index.$schema === SKILL_INDEX_SCHEMA
  const skills = (isSupportedSchema ? parseResponse(indexSchema, index, 'The skill index').skills : []).map((skill) => {
    const url = parseSecureUrl(URL.parse(skill.url, endpoint)?.href ?? '', true)
    if (!url) throw createInvalidResponseError(`The skill ${skill.name} has no HTTPS URL.`)
    return { ...skill, url: url.href }
  })
  return { excluded: excluded_tasks, skills, feedbackEndpoint: feedback?.endpoint }
}

export async function fetchTasks(
  { company, httpClient, transport }: SessionContext,
  options: CallOptions,
): Promise<Tasks> {
  const endpoint = company.tasksEndpoint
  if (!endpoint) return { excluded: [], skills: [] }
  const request = { ...createJsonGet(transport.validateUrl(endpoint), options.signal), audience: null }
  return parseTasks(await httpClient.fetchJson(request), endpoint)
}

/** Sends no credentials: a listed skill URL is not an authorized destination for them (1.0 §9.4). */
export async function fetchSkill({ transport }: SessionContext, skill: Skill, { signal }: CallOptions): Promise<Blob> {
  const { response } = await followRedirects(transport, transport.validateUrl(skill.url), signal, { accept: '*/*' })
  if (!response.ok) throw toResponseError({ response, body: {} }, transport.clock)
  const content = await transport.readBlob(response, signal, MAX_SKILL_BYTES)
  const hash = new Uint8Array(await crypto.subtle.digest('SHA-256', await content.arrayBuffer()))
  if (`sha256:${hash.toHex()}` !== skill.digest) {
    throw createInvalidResponseError(`The skill ${skill.name} does not match its digest.`)
  }
  return content
}

export async function sendFeedback(
  context: SessionContext,
  { task, description }: Feedback,
  { signal }: CallOptions,
): Promise<Alternative | undefined> {
  const { company, httpClient, transport } = context
  const taskLength = [...(task || '')].length
  const descriptionLength = [...(description || '')].length
  if (taskLength < 1 || taskLength > 200 || descriptionLength < 1 || descriptionLength > 2000) {
    throw new PoppyError(
      'invalid_request',
      `task has ${taskLength} characters and description ${descriptionLength}; expected 1 to 200 and 1 to 2,000.`,
    )
  }
  const { feedbackEndpoint } = await fetchTasks(context, { signal })
  if (!feedbackEndpoint) throw createNotOfferedError(company, 'feedback')
  const request = createJsonPost(transport.validateUrl(feedbackEndpoint), { task, description }, signal)
  const response = await httpClient.sendOrThrow({ ...request, allowSignedOut: true })
  if (response.status !== 200) return void discardBody(response)
  return parseResponse(
    alternativeSchema,
    await transport.readJson(response, 'The alternative', signal),
    'The alternative',
  )
}
