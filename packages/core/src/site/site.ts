import type { Version } from '@poppy-kit/protocol'
import type { AccountExport } from '../accounts/account-export.ts'
import type { AgentControls } from '../agents/controls.ts'
import type { Connection } from '../auth/connections.ts'
import type { AgentChange, EventType, SiteEvent } from './events.ts'

/** One company's configuration and state. Every middleware takes it as its first argument. */
export interface Site<Host = unknown> {
  /** The company's name, as agents show it to their users. */
  readonly name: string
  /** The protocol versions that the site serves. The first is served at `/.well-known/poppy.json`. */
  readonly versions: readonly Version[]
  /** Allows, blocks, vets and registers agents at run time, in every process. */
  readonly agents: AgentControls
  /** The company's identifier in a 1.0 `aud` claim: the issuer if there is one, otherwise the origin (1.0 §3.2). */
  get identifier(): string
  /** Await this after mounting, so that a missing middleware or a misconfigured store fails at start. */
  ready(): Promise<void>
  /**
   * Listens for one type of event. Returns a function that removes the listener.
   *
   * @example
   * site.on('call.refused', (event) => console.warn(event.agentId, event.error))
   */
  on<Type extends EventType>(type: Type, listener: (event: SiteEvent<Type>) => unknown): () => void
  /** Listens for every event. Returns a function that removes the listener. */
  on(type: '*', listener: (event: SiteEvent) => unknown): () => void
  /** Lists the agents that have access to `account`, most recently used first. */
  connectedAgents(account: string | number): Promise<Connection[]>
  /** Revokes one agent's access to `account`, or every agent's. Call it on password reset and on account deletion. */
  disconnect(account: string | number, clientId?: string): Promise<void>
  /** Returns what the kit holds about `account`, as JSON without credentials. */
  exportAccount(account: string | number): Promise<AccountExport>
  /** Disconnects every agent from `account`, then deletes what the kit holds about it. If it rejects, call it again. */
  eraseAccount(account: string | number): Promise<void>
  /** Blocks an agent, revokes its credentials and deletes its signed-out data. Unblocking it does not restore them. */
  revokeAgent(clientId: string, change?: AgentChange): Promise<void>
  /** Signs out an agent's browser. Call it from the site's logout route. It does nothing for a non-agent request. */
  signOutBrowser(host: Host): Promise<void>
  /** Reports whether the store accepts a read and a write within `storeTimeoutMs`. It never rejects. */
  health(): Promise<{ ok: boolean }>
  /** Registers a check that {@link ready} awaits. */
  onReady(check: () => Promise<unknown>): void
  /** Registers a function that {@link close} awaits before it closes the store. */
  onClose(closer: () => unknown): void
  /** Ends open streams and background work, completes in-flight sign-ins, emits pending events and closes the store. */
  close(): Promise<void>
}
