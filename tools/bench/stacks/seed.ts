// Stores what agents' requests would, without the requests.
import { createHash, randomUUID } from 'node:crypto'

const digest = (text) => createHash('sha256').update(text).digest('base64url')
const getUserId = (clientId, sub) => `usr_${digest(JSON.stringify(['user', clientId, sub])).slice(0, 22)}`

function issueAccess(site, { clientId, revision }, { session, grant, ...terms }) {
  return site.tokens.issueAccess({
    clientId,
    agentName: 'Errand',
    session: session && { id: session.id, userId: session.userId },
    grant: grant && { id: grant.id, account: grant.account },
    revision,
    expiresAt: Date.now() + site.limits.accessTokenSeconds * 1000,
    ...terms,
  })
}

/** Returns the token response. */
export async function seedSignIn(site, { clientId, version, jkt, sub, account = sub, resource, scopes }) {
  const agentStatus = await site.policy.requireAllowed(clientId)
  const agent = { id: clientId, name: 'Errand', keyless: false }
  const spelt = new Map(scopes.map((scope) => [scope, scope]))
  const approval = { method: 'direct', agent, agentStatus, account, scopes: spelt, versions: [version], ttlMs: 600_000 }
  const userId = version === '0.1' ? getUserId(clientId, sub) : undefined
  const terms = { versions: [version], scopes, userId, jkt: version === '1.0' ? jkt : undefined }
  const grant = await site.grants.redeem((await site.grants.approve(approval)).id, terms)
  const session = userId && (await site.sessions.start(agentStatus, userId, grant))
  return {
    access_token: await issueAccess(site, agentStatus, { version, session, grant, scopes, jkt, resource }),
    refresh_token: await site.tokens.issueRefresh(grant, version),
    token_type: jkt ? 'DPoP' : 'Bearer',
    session_id: session?.id,
  }
}

const SEEDS = {
  tokens: (site, agentStatus) =>
    issueAccess(site, agentStatus, { version: '1.0', scopes: ['poppy:read'], jkt: digest(randomUUID()) }),
  signIns: (site, { clientId }) =>
    seedSignIn(site, { clientId, version: '1.0', sub: randomUUID(), scopes: ['poppy:read'] }),
  /** Signed out, each with its token. */
  async sessions(site, agentStatus) {
    const session = await site.sessions.start(agentStatus, getUserId(agentStatus.clientId, randomUUID()))
    await issueAccess(site, agentStatus, { version: '0.1', session, scopes: [], jkt: digest(session.id) })
  },
}

export async function seedMany(site, kind, clientId, count) {
  const agentStatus = await site.policy.requireAllowed(clientId)
  for (let left = count; left > 0; left -= 5000) {
    await Promise.all(Array.from({ length: Math.min(left, 5000) }, () => SEEDS[kind](site, agentStatus)))
  }
}
