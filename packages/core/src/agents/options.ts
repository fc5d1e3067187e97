import { type ClientMetadata, ConfigError, parseClientMetadata, rethrowAs, ValidationError } from '@poppy-kit/protocol'
import { importKeySet } from '@poppy-kit/protocol/node'
import { z } from 'zod'
import { normalizeEntry } from './agent-list.ts'
import type { AgentLists } from './agent-status.ts'

/** The company's policy. An entry is a `client_id`, or a domain with its subdomains. */
export interface AgentOptions extends Partial<AgentLists> {
  /** The hosts with private addresses from which agent documents may be fetched, such as the company's own agent. */
  allowPrivateHosts?: string[]
  /**
   * The egress proxy for fetching agents' documents, as `HTTPS_PROXY` and `NO_PROXY`. Defaults to the environment if
   * `NODE_USE_ENV_PROXY` or `--use-env-proxy` is set.
   */
  proxyEnv?: Record<string, string | undefined>
  /** Emits `agent.refused` for agents that the lists would reject, but allows their requests. */
  reportOnly?: boolean
}

const agentListSchema = z.array(z.string().min(1)).optional()

export const agentOptionsSchema: z.ZodType<AgentOptions> = z
  .strictObject({
    allow: agentListSchema,
    block: agentListSchema,
    vetted: agentListSchema,
    registered: z.array(z.custom<ClientMetadata>()).optional(),
    allowPrivateHosts: agentListSchema,
    proxyEnv: z
      .custom<AgentOptions['proxyEnv']>((env) => Object(env) === env, 'expected an object such as { HTTPS_PROXY }')
      .optional(),
    reportOnly: z.boolean().optional(),
  })
  .default({})

/** Checks the metadata of an agent that the company registers. */
export function checkRegistered(input: unknown, allowLoopback: boolean): ClientMetadata {
  try {
    const metadata = parseClientMetadata(input, allowLoopback)
    if (metadata.jwks && importKeySet(metadata.jwks).length === 0)
      throw new ValidationError('jwks holds no usable key.')
    // The `client_id` must be a valid block list entry.
    normalizeEntry(metadata.client_id)
    return metadata
  } catch (error) {
    return rethrowAs((reason) => new ConfigError('invalid_agent', `A registered agent is not valid. ${reason}`), error)
  }
}
