// A confidential MCP client uses `private_key_jwt` but not Poppy. It is a separate class, limited to MCP tokens.

import {
  authenticateClient,
  type Client,
  type Form,
  type Grant,
  type RequestContext,
  type SiteContext,
} from '@poppy-kit/core'
import { getMcpClientVersions, ProtocolError } from '@poppy-kit/protocol'
import { sha256 } from '@poppy-kit/protocol/node'

/** A client of the token or revocation endpoint. */
export interface TokenClient extends Client {
  /** Whether it is a confidential MCP client, which obtains tokens for MCP servers only. */
  mcpOnly?: boolean
}

/** Decides whether a request that is not valid for an agent may be a confidential MCP client's. */
export type McpClientPredicate = () => boolean | Promise<boolean>

/** Returns the result of `authenticateAgent`. If that is rejected and `isMcpRequest` holds, applies MCP's rules. */
export async function withMcpClientFallback(
  ctx: RequestContext,
  form: Form,
  isMcpRequest: McpClientPredicate | undefined,
  authenticateAgent: () => Promise<Client>,
): Promise<TokenClient> {
  try {
    return await authenticateAgent()
  } catch (error) {
    const isRejection = error instanceof ProtocolError && ['invalid_client', 'invalid_grant'].includes(error.code)
    const isCandidate = isRejection && ctx.site.routes.mcpResources.size > 0 && form.get('client_assertion')
    if (!isCandidate || !(await isMcpRequest?.())) throw error
    // MCP clients follow RFC 7523 §3, as draft 0.1 does: `aud` may be the token endpoint, and `iat` is optional.
    return { ...(await authenticateClient(ctx, form, ['0.1'])), versions: getMcpClientVersions(), mcpOnly: true }
  }
}

/** Returns the grant of a refresh or access token. */
export async function findGrantByToken({ tokens, grants }: SiteContext, token: string): Promise<Grant | undefined> {
  const grantId = (await tokens.findRefresh(token))?.grantId ?? (await tokens.access.get(sha256(token)))?.grant?.id
  return grantId === undefined ? undefined : grants.get(grantId)
}
