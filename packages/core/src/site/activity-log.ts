// The interface of `createActivityLog`. It is here so that `adminConsole` can use a log without importing its package.

import type { EventType, SiteEvent } from './events.ts'

/** An event in the activity log. Long strings are truncated, and `cause` and `detail` are omitted. */
export type ActivityEvent<Type extends EventType = EventType> = SiteEvent<Type> & {
  /** Unique, and ordered by time. */
  id: string
  /** How many consecutive, identical calls the entry represents. `at` and `durationMs` are those of the first. */
  count: number
}

/** An agent or a Session in the activity log. */
export interface ActivitySummary {
  /** The agent's `client_id`. */
  agentId: string
  /** The agent's self-asserted name, if its metadata was loaded. */
  agentName?: string
  /** The Session's id. An agent's summary has none. */
  sessionId?: string
  /** The account that the Session last acted for. */
  account?: string
  /** The time of the latest event, accurate to one minute. */
  lastSeenAt: Date
}

/** Selects a page of a list. */
export interface ActivityPageOptions {
  /** The `cursor` of the previous page. */
  cursor?: string
  /** From 1 to 100. Defaults to 100. */
  limit?: number
}

/** One page of a list, newest first. */
export interface ActivityPage<Item> {
  /** The page's items. */
  items: Item[]
  /** Selects the next page. It is undefined on the last page. */
  cursor: string | undefined
}

/** Selects Sessions. Every property that is set must match. */
export interface SessionQuery extends ActivityPageOptions {
  /** The agent's `client_id`. */
  agentId?: string
  /** The site's account id. */
  account?: string | number
}

/** Selects events. Every property that is set must match. */
export interface EventQuery extends SessionQuery {
  /** The Session's id. */
  sessionId?: string
  /** Selects only changes of the agent lists, or only `conversation.closed`. */
  category?: 'agent-changes' | 'closed-conversations'
}

/** The totals of one UTC day. They include the events that the log had no capacity to store. */
export interface DailyActivity {
  /** The start of the day. */
  day: Date
  /** The calls in each of the 24 hours, including rejected ones. */
  calls: number[]
  /** The rejected calls in each hour. */
  rejections: number[]
  /** The sign-ins in each hour. */
  signIns: number[]
  /** The number of calls of the 100 most active agents, in descending order. */
  agents: [agentId: string, callCount: number][]
  /** The number of events that were not stored. */
  droppedCount: number
}

/** The history of agents, Sessions and accounts. Its methods do no authentication or authorization. */
export interface ActivityLog {
  /** Lists agents, most recently active first. */
  listAgents(query?: ActivityPageOptions): Promise<ActivityPage<ActivitySummary>>
  /** Lists Sessions, most recently active first. */
  listSessions(query?: SessionQuery): Promise<ActivityPage<ActivitySummary>>
  /** Lists events, newest first. */
  listEvents(query?: EventQuery): Promise<ActivityPage<ActivityEvent>>
  /** Returns an agent's summary, if it was active within the retention period. */
  getAgent(agentId: string): Promise<ActivitySummary | undefined>
  /** Returns a Session's summary, if it was active within the retention period. */
  getSession(sessionId: string): Promise<ActivitySummary | undefined>
  /** Returns the totals of the last `dayCount` days, oldest first. */
  getDailyActivity(dayCount: number): Promise<DailyActivity[]>
  /** Returns all of an account's events, including this process's pending ones, newest first. */
  exportAccount(account: string | number): Promise<ActivityEvent[]>
  /** Deletes an account's events and Sessions. Every process discards its events up to a minute from now. */
  eraseAccount(account: string | number): Promise<void>
  /** Writes this process's pending events. It never rejects. */
  flush(): Promise<void>
}
