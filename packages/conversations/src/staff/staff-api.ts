import { type AuthSnapshot, PRIORITY_HIGH, parseOptions, runInBackground } from '@poppy-kit/core'
import { ConfigError, ProtocolError } from '@poppy-kit/protocol'
import { z } from 'zod'
import { getUsableSnapshot } from '../account.ts'
import { getCurrentSnapshot, toCaller } from '../auth-snapshot.ts'
import { createClosedError, createNotFoundError, ScopeNeededError } from '../errors.ts'
import type { Conversation } from '../storage/conversation.ts'
import { getHistory } from '../storage/history.ts'
import { createMessageId } from '../storage/ids.ts'
import { type ConversationRecord, getState } from '../storage/records.ts'
import type { ConversationRepository } from '../storage/repository.ts'
import {
  buildContent,
  type Content,
  createInvalidMessageError,
  getAuthorizedAccount,
  inviteUser,
  requestScopes,
} from '../turns/message-content.ts'
import { proposeOperation } from '../turns/operations.ts'
import type { Attachments, StaffMember } from '../types.ts'
import type { ConversationSummary, StaffDesk } from './types.ts'

const staffMemberSchema = z.object({ id: z.string().min(1), name: z.string().optional(), image: z.string().optional() })

/** `getRepository` is called on each use, so that `staffDesk()` can be called before `conversations()`. */
export function createStaffApi(getRepository: () => ConversationRepository): StaffDesk {
  function requireStaffEnabled(method: keyof StaffDesk): ConversationRepository {
    const repository = getRepository()
    if (repository.settings.staff) return repository
    throw new ConfigError(
      'staff_disabled',
      `staffDesk().${method}() requires conversations(site, { staff: true }); staff is false.`,
    )
  }

  function updateConversation(id: string, apply: (conversation: Conversation) => void): Promise<void> {
    return getRepository().transact(async (transaction) => {
      const conversation = await transaction.require(id)
      if (conversation.record.closed) throw createClosedError()
      apply(conversation)
    }, PRIORITY_HIGH)
  }

  async function getConversationSnapshot(id: string): Promise<AuthSnapshot> {
    const record = await getRepository().getRecord(id)
    if (!record) throw createNotFoundError()
    if (record.closed) throw createClosedError()
    return getUsableSnapshot(getRepository(), record.pass)
  }

  async function throwScopeNeeded(id: string, snapshot: AuthSnapshot, scopes: string[], text?: string): Promise<never> {
    await updateConversation(id, (conversation) => requestScopes(getRepository(), conversation, snapshot, scopes, text))
    throw new ScopeNeededError(scopes)
  }

  function sendAssistantMessage(id: string, content: Content): Promise<void> {
    const message = { ...content, id: createMessageId(), role: 'company', author: 'agent' } as const
    return updateConversation(id, (conversation) => conversation.addMessage(message))
  }

  function requireContent(text: string, attachments: Attachments | undefined): Content {
    const content = buildContent(getRepository(), text, attachments)
    if (!content) throw createInvalidMessageError('The message is empty; expected text or an attachment.')
    return content
  }

  return {
    async waiting() {
      const records = await requireStaffEnabled('waiting').listByStatus('waiting')
      return records.sort((a, b) => Number(a.waitingSince) - Number(b.waitingSince)).map(toSummary)
    },
    joined: async () => (await requireStaffEnabled('joined').listByStatus('joined')).map(toSummary),
    async watch(listener) {
      const { site, staffChannel } = requireStaffEnabled('watch')
      return site.storage.watch(staffChannel, (id) => runInBackground(Promise.resolve(id).then(listener)))
    },
    async get(id) {
      const repository = getRepository()
      const record = await repository.getRecord(id)
      if (!record) return undefined
      const [snapshot, context, messages] = await Promise.all([
        getCurrentSnapshot(repository.site, record.pass),
        repository.getContext(id),
        getHistory(repository, record, repository.settings.limits.eventsKept),
      ])
      return { ...toSummary(record), caller: toCaller(snapshot), context, messages }
    },
    async join(id, input) {
      const { image, ...identity } = parseOptions('join', staffMemberSchema, input)
      const { urls } = requireStaffEnabled('join').site
      const person = { ...identity, image: image && urls.resolve("A person's image", image) }
      await updateConversation(id, (conversation) => {
        const { record } = conversation
        if (record.person?.id === person.id) return
        if (record.waitingSince === undefined)
          throw createConflictError('not_waiting', 'join() requires a pending handoff, but the conversation has none.')
        conversation.join(person)
      })
    },
    async reply(id, text, attachments) {
      const message = {
        ...requireContent(text, attachments),
        id: createMessageId(),
        role: 'company',
        author: 'human',
      } as const
      await updateConversation(id, (conversation) =>
        conversation.addMessage({ ...message, person: requireStaffMember(conversation) }),
      )
    },
    followUp: async (id, text, attachments) => sendAssistantMessage(id, requireContent(text, attachments)),
    async requireScope(id, names, text) {
      const { site } = getRepository()
      const scopes = site.scopes.require(names)
      const snapshot = await getConversationSnapshot(id)
      return getAuthorizedAccount(site, snapshot, scopes) ?? throwScopeNeeded(id, snapshot, scopes, text)
    },
    async propose(id, operation, input) {
      const snapshot = await getConversationSnapshot(id)
      const outcome = await proposeOperation(getRepository(), id, snapshot, operation, input)
      if ('scopes' in outcome) return throwScopeNeeded(id, snapshot, outcome.scopes)
      await sendAssistantMessage(id, outcome.content)
      return outcome.operationId
    },
    askForUser: async (id, reason) =>
      updateConversation(id, (conversation) => inviteUser(getRepository(), conversation, reason)),
    handBack: async (id) =>
      updateConversation(id, (conversation) => {
        if (conversation.record.person) conversation.handBack()
      }),
    close: async (id) =>
      getRepository().transact(async (transaction) => transaction.close(await transaction.require(id)), PRIORITY_HIGH),
  }
}

function requireStaffMember({ record }: Conversation): StaffMember {
  if (!record.person)
    throw createConflictError('not_joined', 'No staff member has joined the conversation. Call join() first.')
  return record.person
}

function createConflictError(code: string, description: string): ProtocolError {
  return new ProtocolError(409, code, description)
}

function toSummary(record: ConversationRecord): ConversationSummary {
  const { id, parentId, pass: snapshot, createdAt, waitingSince, person } = record
  return {
    ...getState(record),
    id,
    parentId,
    agent: snapshot.agent,
    sessionId: snapshot.sessionId,
    startedAt: new Date(createdAt),
    waitingSince: waitingSince === undefined ? undefined : new Date(waitingSince),
    person,
  }
}
