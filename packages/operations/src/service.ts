import type { IncomingMessage } from 'node:http'
import { type AuthContext, positiveInteger, type Site, type SiteContext, toSiteContext } from '@poppy-kit/core'
import { z } from 'zod'
import type { Operation } from './definition.ts'
import { OperationRepository } from './storage/repository.ts'

/** The options of `operations`, with their defaults applied. */
export interface OperationSettings {
  /** How long the user has to approve. */
  offerSeconds: number
  /** How long a request waits for `perform` before it responds that the action is in progress. */
  waitMs: number
  /**
   * The delay before `reconcile` is called, after `perform` threw or its process stopped renewing its lease. Also the
   * interval between calls.
   */
  reconcileSeconds: number
  /** How long an outcome stays readable. */
  keepSeconds: number
  /** The maximum number of proposed or running operations per user. */
  openOperationsPerUser: number
}

export const settingsSchema: z.ZodType<OperationSettings> = z.strictObject({
  offerSeconds: positiveInteger(30 * 60),
  waitMs: positiveInteger(5000),
  reconcileSeconds: positiveInteger(30),
  keepSeconds: positiveInteger(30 * 24 * 3600),
  openOperationsPerUser: positiveInteger(50),
})

/** One site's operation definitions, repository and settings. */
export class OperationService {
  readonly site: SiteContext
  readonly records: OperationRepository
  readonly definitions: Map<string, Operation> = new Map()
  /** The actions that this process is performing, by operation id. */
  readonly runningActions: Map<string, Promise<unknown>> = new Map()
  /** The claims that this process is writing or performing, which `site.close()` waits for. */
  readonly pendingClaims: Set<Promise<unknown>> = new Set()
  /** The authentication of each request that a 0.1 confirmation dispatched. */
  readonly dispatchedAuth: WeakMap<IncomingMessage, AuthContext> = new WeakMap()
  settings: OperationSettings = settingsSchema.parse({})
  /** Set when `site.close()` is called. No operation is claimed after that. */
  isClosing = false
  isClosed = false

  constructor(site: SiteContext) {
    this.site = site
    this.records = new OperationRepository(this)
  }
}

const services = new WeakMap<Site, OperationService>()

/** Creates the service on first use, because operations may be defined before or after `operations` is mounted. */
export function getOperationService(site: Site): OperationService {
  return services.getOrInsertComputed(site, () => new OperationService(toSiteContext(site)))
}
