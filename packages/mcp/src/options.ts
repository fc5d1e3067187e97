import { parseOptions, parsePath, positiveInteger, type SiteContext } from '@poppy-kit/core'
import { ConfigError } from '@poppy-kit/protocol'
import { z } from 'zod'

/** The required scope or scopes for each name. `[]` allows every agent, without an account. */
export type ScopesByName = Readonly<Record<string, string | readonly string[]>>

/** The options of `mcp`. */
export interface McpOptions {
  /** Where the server is mounted. Defaults to `/mcp`. */
  path?: string
  /** What the server is for, in a line that a language model will read. */
  description: string
  /** The tools that agents may call. The name `'*'` matches all other tools, which are otherwise rejected. */
  tools?: ScopesByName
  /** The other JSON-RPC methods that agents may call: `{ 'resources/*': 'poppy:read', 'prompts/get': [] }`. */
  methods?: ScopesByName
  /** The maximum size of a message, in bytes. Defaults to the site's `limits.bodyBytes`. */
  bodyBytes?: number
}

const scopesByNameSchema = z
  .record(z.string(), z.union([z.string(), z.array(z.string())], 'expected a scope, or an array of scopes'))
  .default({})

export function parseMcpOptions(site: SiteContext, input: McpOptions): Required<McpOptions> {
  const schema = z.strictObject({
    path: z.string().default('/mcp'),
    description: z.string().trim().min(1),
    tools: scopesByNameSchema,
    methods: scopesByNameSchema,
    bodyBytes: positiveInteger(site.limits.bodyBytes),
  })
  const options = parseOptions('mcp', schema, input)
  const path = parsePath("mcp's path", options.path)
  // The server's URL is the audience of its tokens, and the bare origin is the default token's audience (1.0 §4.5).
  if (!path)
    throw new ConfigError(
      'invalid_path',
      `mcp's path must be below the root, such as "/mcp"; received ${JSON.stringify(options.path)}.`,
    )
  return { ...options, path }
}
