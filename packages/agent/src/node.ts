// The Node entry point: everything in index.ts, plus the exports that need Node's network APIs.
import { type Agent, type AgentOptions, createAgent as createPortableAgent } from './agent.ts'
import { guardedFetch } from './http/guarded-fetch.ts'

export * from './index.ts'
export { type HostedIdentity, type HostOptions, hostIdentity } from './oauth/hosted-identity.ts'
export { guardedFetch }

/** Creates an agent whose default `fetch` also rejects a public hostname that resolves to a private address. */
export function createAgent(options: AgentOptions): Agent {
  return createPortableAgent({ ...options, fetch: options.fetch ?? guardedFetch(options.allow) })
}
