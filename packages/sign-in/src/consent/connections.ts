import { type Connection, listConnections, type RequestContext } from '@poppy-kit/core'
import type { SignInContext } from '../context.ts'
import { describeScopes, type ScopeDisplayInfo } from '../pages/scopes.ts'
import {
  AGENTS_PURPOSE,
  createCsrfToken,
  getAccountName,
  type LoggedInUser,
  verifyFormSubmitter,
} from './logged-in-user.ts'

/** The data of the connected-agents page. Every string is plain text and must be escaped. */
export interface Connections {
  /** The CSRF token to send with a disconnect request. It is bound to this browser and account. */
  token: string
  /** The logged-in account and its display name. */
  account: { id: string; name: string }
  /** The agents connected to the account, with translated scope descriptions. */
  connections: (Omit<Connection, 'scopes'> & { scopes: ScopeDisplayInfo[] })[]
}

export async function getConnections(
  signIn: SignInContext,
  ctx: RequestContext,
  user: LoggedInUser,
): Promise<Connections> {
  const connections = await listDescribedConnections(ctx, user.account)
  return {
    token: createCsrfToken(user, AGENTS_PURPOSE),
    account: { id: user.account, name: await getAccountName(signIn, ctx, user) },
    connections,
  }
}

/** Returns every scope that `agentId` currently has on `account`. */
export async function getGrantedScopes(
  ctx: RequestContext,
  account: string,
  agentId: string,
): Promise<ScopeDisplayInfo[]> {
  return (await listDescribedConnections(ctx, account)).find(({ agent }) => agent.id === agentId)?.scopes ?? []
}

/** Unlike `site.connectedAgents`, includes the browser scope, which the user granted but the site did not declare. */
async function listDescribedConnections(ctx: RequestContext, account: string): Promise<Connections['connections']> {
  const connections = await listConnections(ctx.site, account, (granted) => new Set(granted))
  return connections.map((connection) => ({ ...connection, scopes: describeScopes(ctx, connection.scopes) }))
}

export async function disconnectAgent(
  signIn: SignInContext,
  ctx: RequestContext,
  agentId: string,
  token: string,
): Promise<LoggedInUser> {
  const user = await verifyFormSubmitter(signIn, ctx, AGENTS_PURPOSE, token)
  await signIn.site.disconnect(user.account, agentId)
  return user
}
