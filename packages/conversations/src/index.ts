import type { MiddlewareName, Site } from '@poppy-kit/core'
import { createRouter, type Handler, type MetadataFragment, type SiteContext } from '@poppy-kit/core'
import { ConfigError, hasCapability } from '@poppy-kit/protocol'
import { createEndpoint, ENDPOINT } from './http/routes.ts'
import { SubscriberRegistry } from './http/subscriber-registry.ts'
import { type ConversationsOptions, parseSettings, type Settings } from './options.ts'
import { createStaffApi } from './staff/staff-api.ts'
import type { StaffDesk } from './staff/types.ts'
import { ConversationRepository } from './storage/repository.ts'
import { appendOperationResult } from './turns/operations.ts'
import { TurnScheduler } from './turns/turn-scheduler.ts'

export { ScopeNeededError } from './errors.ts'
export type { ConversationLimits, ConversationsOptions, ConversationTexts } from './options.ts'
export type * from './staff/types.ts'
export type * from './types.ts'

const repositories = new WeakMap<Site, ConversationRepository>()

/**
 * Serves the conversation endpoint, through which agents reach the company's assistant and staff.
 *
 * @example
 * app.use(conversations(site, {
 *   description: 'Questions about rooms and bookings',
 *   respond: ({ message, say }) => say(`You asked: ${message.text}`),
 * }))
 */
export function conversations(site: SiteContext, options: ConversationsOptions): Handler {
  const settings = parseSettings(options)
  const { registry, hooks, versions } = site
  if (repositories.has(site)) {
    throw new ConfigError(
      'conversations_twice',
      'conversations() was called twice for one site; expected one call. Select the assistant inside respond.',
    )
  }
  // Where Sessions are stored, every request needs a token from the token endpoint.
  const dependencies: MiddlewareName[] = hasCapability(versions, 'storesSessions') ? ['tokenEndpoint'] : []
  registry.register('conversations', {
    state: 'persistent',
    dependencies: settings.access === 'signed_in' ? [...dependencies, 'signIn'] : dependencies,
  })
  registry.addMetadata((origin) => createMetadata(site, settings, origin))

  const repository = new ConversationRepository(site, settings)
  const subscribers = new SubscriberRegistry(repository)
  const scheduler = new TurnScheduler(repository)
  repositories.set(site, repository)
  hooks.appendOperationResult = (id, message) => appendOperationResult(repository, id, message)
  hooks.adminConversations = {
    ...staffDesk(site),
    handoffSeconds: settings.staff ? settings.limits.handoffSeconds : undefined,
  }
  site.onClose(() => scheduler.close().finally(() => subscribers.close()))
  return createRouter(site, [createEndpoint(repository, subscribers, scheduler)])
}

/**
 * Returns the API with which staff take over conversations.
 *
 * @example
 * const desk = staffDesk(site)
 * const [next] = await desk.waiting()
 * if (next) await desk.join(next.id, { id: 'sam', name: 'Sam' })
 */
export function staffDesk(site: Site): StaffDesk {
  return createStaffApi(() => {
    const repository = repositories.get(site)
    if (repository) return repository
    throw new ConfigError(
      'missing_step',
      'staffDesk() requires conversations(). Add app.use(conversations(site, options)).',
    )
  })
}

function createMetadata({ urls }: SiteContext, { description, access }: Settings, origin: string): MetadataFragment {
  const entry = { type: 'poppy', endpoint: urls.endpoint(ENDPOINT, origin), description }
  return {
    '0.1': { agent: { protocols: [entry] } },
    '1.0': {
      agent: { protocols: [{ ...entry, access }] },
      extensions: { links: [{ version: '1' }], disclosures: [{ version: '1' }] },
    },
  }
}
