// The parts of `operations` and `conversations` that `adminConsole` uses, through `site.hooks`.

import type { Caller } from '../auth/auth-context.ts'

export interface AdminOperation {
  id: string
  name: string
  state: string
  summary: string
  terms: object
  agent: Caller['agent']
  account: string | undefined
  result: { summary: string } | undefined
}

export interface AdminOperations {
  read(id: string): Promise<AdminOperation | undefined>
  /** Lists the operations whose outcome is unknown. It calls no `reconcile` hook. */
  listUnknown(): Promise<AdminOperation[]>
  settle(id: string, outcome: { state: 'succeeded' | 'failed'; summary: string }): Promise<AdminOperation | undefined>
}

export interface AdminConversationSummary {
  id: string
  agent: Caller['agent']
  sessionId: string
  closed: boolean
  startedAt: Date
  waitingSince: Date | undefined
  person: { id: string; name?: string } | undefined
}

export interface AdminMessage {
  id: string
  role: 'user' | 'company'
  author: 'human' | 'agent'
  person?: { name?: string }
  text: string
  data?: object
  links?: readonly { url: string; title?: string }[]
  disclosures?: readonly string[]
  at: Date
}

export interface AdminConversation extends AdminConversationSummary {
  caller: Caller
  messages: AdminMessage[]
}

export interface AdminConversations {
  /** How long a handoff waits for a staff member. It is undefined unless `staff` is true. */
  handoffSeconds: number | undefined
  waiting(): Promise<AdminConversationSummary[]>
  joined(): Promise<AdminConversationSummary[]>
  get(id: string): Promise<AdminConversation | undefined>
  join(id: string, person: { id: string; name?: string }): Promise<void>
  reply(id: string, text: string): Promise<void>
  handBack(id: string): Promise<void>
  close(id: string): Promise<void>
}
