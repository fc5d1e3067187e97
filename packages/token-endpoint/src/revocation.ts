import {
  authenticateClient,
  claimJtis,
  jsonReply,
  PRIORITY_CRITICAL,
  parseTokenPrefix,
  type Reply,
  type RequestContext,
} from '@poppy-kit/core'
import { invalidGrant } from '@poppy-kit/protocol'
import { sha256 } from '@poppy-kit/protocol/node'
import { findGrantByToken, withMcpClientFallback } from './mcp-clients.ts'
import { readAndClearForm, selectClientVersion } from './token-request.ts'

/** Token revocation (RFC 7009). An unknown token gets 200 (§2.2), and another agent's token is rejected (§2.1). */
export async function handleRevocationRequest(ctx: RequestContext): Promise<Reply> {
  const { site } = ctx
  const form = await readAndClearForm(ctx)
  const token = form.require('token')
  const version = selectClientVersion(site, form, parseTokenPrefix(token)?.version)
  const { agent, agentStatus, assertion } = await withMcpClientFallback(
    ctx,
    form,
    async () => (await findGrantByToken(site, token))?.mcpOnly === true,
    () => authenticateClient(ctx, form, [version]),
  )
  const hash = sha256(token)
  const [access, refresh] = await Promise.all([site.tokens.access.get(hash), site.tokens.findRefresh(token)])
  const grant = refresh && (await site.grants.get(refresh.grantId))
  const owner = (access ?? grant)?.clientId
  // Only the revocation of the agent's own token may write to a full store. Otherwise any agent could keep filling it.
  if (owner !== agent.id) site.storeUsage.chargeEntries(agentStatus, undefined, 1)
  await claimJtis(site, [assertion], owner === agent.id ? PRIORITY_CRITICAL : agentStatus.priority)
  if (owner !== undefined && owner !== agent.id)
    throw invalidGrant('The token was issued to another agent. Only that agent can revoke it.')

  // A token that is not found may have been revoked by an earlier request whose write was never confirmed.
  if (grant) await site.grants.revoke(grant, 'sign_out')
  else if (refresh) await site.storage.confirmWrites(site.grants.table.key(refresh.grantId))
  else await site.tokens.access.delete(hash, PRIORITY_CRITICAL)
  return jsonReply(200, {})
}
