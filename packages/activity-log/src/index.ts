import {
  type ActivityLog,
  type ActivitySummary,
  type EventQuery,
  parseOptions,
  positiveInteger,
  type Site,
  toSiteContext,
} from '@poppy-kit/core'
import { ConfigError } from '@poppy-kit/protocol'
import { z } from 'zod'
import { eraseAccount, exportAccount } from './accounts.ts'
import { getDailyActivity, listEvents, listSummaries, type Query, toActivitySummary } from './queries.ts'
import { LogRecords, toSummaryKey } from './records.ts'
import { toRecordId } from './time-index.ts'
import { LogWriter } from './writer.ts'

/** The options of `createActivityLog`. */
export interface ActivityLogOptions {
  /** How long an event is kept. Defaults to 30. */
  retentionDays?: number
  /**
   * The maximum bytes that the log adds to the store in a UTC day. Further events are counted but not stored. By
   * default, the whole log takes at most a fifth of the store.
   */
  activityBytesPerDay?: number
}

const STORE_FRACTION = 1 / 5

const optionsSchema = z.strictObject({
  retentionDays: positiveInteger(30),
  activityBytesPerDay: z.int().positive().optional(),
})

const accountSchema = z.union([z.string().min(1), z.number()]).transform(String)
const dayCountSchema = z.int().min(1).max(366)
const querySchema = z.strictObject({
  agentId: z.string().min(1).optional(),
  account: accountSchema.optional(),
  sessionId: z.string().min(1).optional(),
  category: z.enum(['agent-changes', 'closed-conversations']).optional(),
  cursor: z
    .string()
    .regex(/^[\da-z]{9}[\w.-]{1,64}$/, 'expected the cursor of the previous page')
    .optional(),
  limit: z.int().min(1).max(100).default(100),
})

/**
 * Stores the site's events, in batches and outside requests, and lists them by agent, Session and account.
 *
 * @example
 * const activityLog = createActivityLog(site, { retentionDays: 30 })
 * const { items } = await activityLog.listEvents({ account: 'ada' })
 */
export function createActivityLog<Host>(publicSite: Site<Host>, options: ActivityLogOptions = {}): ActivityLog {
  const site = toSiteContext(publicSite as Site)
  const { retentionDays, activityBytesPerDay } = parseOptions('createActivityLog', optionsSchema, options)
  if (site.hooks.activityLog)
    throw new ConfigError('invalid_option', 'createActivityLog() was called twice for one site; expected one call.')
  site.registry.register('createActivityLog', { state: 'persistent' })
  const records = new LogRecords(site, retentionDays)
  const writer = new LogWriter(
    records,
    activityBytesPerDay ?? (site.storeUsage.capacityBytes * STORE_FRACTION) / (retentionDays + 1),
  )
  site.events.on('*', (event) => writer.add(event))

  /** Flushes first, so that a process reads its own events. */
  async function prepareQuery(method: string, query: EventQuery = {}): Promise<Query> {
    const parsed = parseOptions(method, querySchema, query)
    await writer.flush()
    return parsed
  }

  async function getSummary(kind: 'agent' | 'session', id: string): Promise<ActivitySummary | undefined> {
    await writer.flush()
    const summary = await records.summaries.get(toRecordId(toSummaryKey(kind, id)))
    return summary && toActivitySummary(summary)
  }

  site.hooks.activityLog = {
    listAgents: async (query) =>
      listSummaries(records, records.getAgentIndex(), await prepareQuery('listAgents', query)),
    async listSessions(input) {
      const query = await prepareQuery('listSessions', input)
      return listSummaries(records, records.getSessionIndex(query), query)
    },
    listEvents: async (query) => listEvents(records, await prepareQuery('listEvents', query)),
    getAgent: (agentId) => getSummary('agent', agentId),
    getSession: (sessionId) => getSummary('session', sessionId),
    async getDailyActivity(dayCount) {
      await writer.flush()
      return getDailyActivity(records, parseOptions('getDailyActivity', dayCountSchema, dayCount))
    },
    async exportAccount(account) {
      await writer.flush()
      return exportAccount(records, parseOptions('exportAccount', accountSchema, account))
    },
    eraseAccount: async (account) => eraseAccount(records, parseOptions('eraseAccount', accountSchema, account)),
    flush: writer.flush,
  }
  site.hooks.activityRetentionDays = retentionDays
  return site.hooks.activityLog
}
