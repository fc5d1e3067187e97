import { createHash } from 'node:crypto'
import { type ApiDescription, parseTasks, type Tasks } from '@poppy-kit/agent'
import { type CompanyV1, createRecorder, limitItems } from '../runner/company.ts'
import { assertCheck, type CheckRecorder, CheckSkipped, formatValue } from '../runner/findings.ts'
import { getUrlError } from '../runner/http-client.ts'
import {
  assertRejected,
  createResponseFailure,
  describeResponse,
  followRedirects,
  parseJsonResponse,
} from '../runner/responses.ts'
import { sendValidRequest } from '../sessions/calls-v1.ts'
import type { SessionV1 } from '../sessions/session-v1.ts'

const MAX_SKILL_BYTES = 16 * 1024 * 1024

/** Checks the tasks response, its skills and its feedback endpoint (1.0 §9). Submits no valid feedback. */
export async function checkTasksV1(
  company: CompanyV1,
  url: string,
  session: SessionV1 | undefined,
  descriptions: ApiDescription[],
): Promise<void> {
  const { httpClient } = company.context
  const recorder = createRecorder(company, 'discovery')
  const result = await recorder.runCheck(
    {
      rule: 'V1-TASKS-1',
      check: 'The tasks endpoint responds',
      fix: 'Respond with 200 and a JSON object, or stop listing it.',
    },
    async () => {
      const response = session
        ? await sendValidRequest(company, await session.signRequest({ url }))
        : await httpClient.send({ url })
      if (!session && ['invalid_session', 'version_unsupported'].includes(response.error ?? '')) {
        throw new CheckSkipped(`${describeResponse(response)} The checker has no Session.`)
      }
      const raw = parseJsonResponse(response)
      return { raw, tasks: parseTasks(raw, url) }
    },
  )
  if (!result) return
  const { raw, tasks } = result
  checkAlternatives(company, recorder, tasks, descriptions)

  const index = Object(raw.skill_index)
  recorder.recordCheck(
    {
      rule: 'V1-SKILL-1',
      check: 'Agents can parse the skill index',
      fix: 'Set $schema to that of Agent Skills discovery 0.2.0.',
    },
    raw.skill_index !== undefined &&
      index.skills?.length !== 0 &&
      tasks.skills.length === 0 &&
      `Agents would ignore it. Its $schema is ${formatValue(index.$schema)}.`,
  )
  const digestCheck = {
    rule: 'V1-SKILL-2',
    check: 'Skills match their digests',
    fix: 'Publish the SHA-256 of the bytes served.',
  }
  for (const skill of limitItems(tasks.skills, recorder, digestCheck, 10)) {
    await recorder.runCheck(
      { ...digestCheck, check: `The skill ${formatValue(skill.name)} matches its digest` },
      async () => {
        const response = await followRedirects(httpClient, {
          url: skill.url,
          headers: { accept: '*/*' },
          maxBytes: MAX_SKILL_BYTES,
        })
        if (response.status !== 200) throw createResponseFailure(response)
        const digest = `sha256:${createHash('sha256').update(response.bytes).digest('hex')}`
        assertCheck(
          digest === skill.digest,
          `${skill.url} has the digest ${digest}. Expected ${formatValue(skill.digest)}.`,
        )
      },
    )
  }

  const { feedbackEndpoint } = tasks
  if (!feedbackEndpoint || !session) return
  await recorder.runCheck(
    {
      rule: 'V1-FEED-1',
      check: 'An empty feedback report is rejected',
      fix: 'Respond with 400 invalid_request there.',
    },
    async () =>
      assertRejected(
        await sendValidRequest(company, await session.signRequest({ url: feedbackEndpoint, json: {} })),
        [400],
        'invalid_request',
      ),
  )
}

function checkAlternatives(
  { document, context }: CompanyV1,
  recorder: CheckRecorder,
  { excluded }: Tasks,
  descriptions: ApiDescription[],
): void {
  const empty = excluded.find(({ alternative }) => alternative && !alternative.instructions && !alternative.references)
  recorder.recordCheck(
    {
      rule: 'V1-TASKS-6',
      check: 'Each alternative has instructions or references',
      fix: 'Add instructions or references.',
    },
    empty && `The alternative of ${formatValue(empty.task)} has neither.`,
  )
  const referenceErrors = excluded
    .flatMap(({ alternative }) => alternative?.references ?? [])
    .map((reference) => {
      const { type, url } = reference
      if (type === 'web') return getUrlError(url, context.httpClient.allow)
      if (!document.apis?.some((api) => api.type === type && api.url === url))
        return `${url} is not a listed ${type} API.`
      const operations = descriptions.find(({ entry }) => entry.url === url)?.operations
      if (type === 'mcp' || !operations || operations.some(({ operationId }) => operationId === reference.operation_id))
        return undefined
      return `${url} has no operation ${formatValue(reference.operation_id)}.`
    })
  recorder.recordCheck(
    {
      rule: 'V1-TASKS-7',
      check: 'Each reference is valid',
      fix: 'Refer to an entry of apis, or to an HTTPS page.',
    },
    referenceErrors.find(Boolean),
  )
}
