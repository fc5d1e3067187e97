import { ConfigError, type ProtocolError } from '@poppy-kit/protocol'
import type { RequestContext } from '../http/request-context.ts'
import type { AuthContext, Caller } from './auth-context.ts'

/** The last argument of a handler in MCP SDK 1 or 2, as far as the kit reads it. */
export interface ToolExtra {
  /** SDK 2: the HTTP request, with the `req.auth` that `mcp()` set. */
  http?: { authInfo?: object }
  /** SDK 2: the JSON-RPC request. */
  mcpReq?: { _meta?: object }
  /** SDK 1: the `req.auth` that `mcp()` set. */
  authInfo?: object
  /** SDK 1: the `_meta` of the JSON-RPC request. */
  _meta?: object
}

/** The request behind a call of an MCP handler. */
export interface ToolCall {
  /** The HTTP request that contains the call. */
  ctx: RequestContext
  /** Its authentication. */
  auth: AuthContext
  /** The caller as the handler may see it: without its account, unless a scope was checked. */
  caller: Caller
  /** For a call with an approval. If set, it is sent as the HTTP response instead of the handler's result. */
  error?: ProtocolError
}

// A WeakMap instead of a property of `authInfo`, so that a handler that logs or returns its `extra` exposes none of
// this.
const calls = new WeakMap<object, ToolCall>()

/** Sets `req.auth`, which the SDK's transport passes to every handler as `authInfo`. The token is left out. */
export function attachToolCall(call: ToolCall): void {
  const { ctx, auth, caller } = call
  const authInfo = {
    token: '',
    clientId: caller.agent.id,
    scopes: [...caller.scopes],
    expiresAt: auth.expiresAt && Math.floor(auth.expiresAt / 1000),
    extra: { poppy: caller },
  }
  calls.set(authInfo, call)
  Object.assign(ctx.request, { auth: authInfo })
}

/** Throws for a call that did not pass through `mcp()`, so that a server mounted before its guard fails closed. */
export function getToolCall(extra: ToolExtra): ToolCall {
  const authInfo = extra?.http?.authInfo ?? extra?.authInfo
  const call = authInfo && calls.get(authInfo)
  if (call) return call
  throw new ConfigError(
    'mcp_not_guarded',
    "This call did not pass mcp(). Mount mcp() before the MCP server, at its path, and pass the handler's last argument.",
  )
}
