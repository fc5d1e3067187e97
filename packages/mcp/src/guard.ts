import {
  assumeAccount,
  attachToolCall,
  authorize,
  bufferResponse,
  continueAnonymously,
  invalidToken,
  jsonReply,
  type McpSubject,
  type RequestContext,
  readJson,
  type SiteContext,
  type ToolCall,
} from '@poppy-kit/core'
import { APPROVAL_META, isJsonObject, type JsonObject, ProtocolError } from '@poppy-kit/protocol'
import { authenticateRequest, createMissingCredentialsError } from '@poppy-kit/verifier'
import type { ScopeRules } from './scope-rules.ts'
import { SessionOwners } from './sessions.ts'
import { createStreamWatcher } from './streams.ts'
import { detectToolFailure } from './tool-outcome.ts'

/** The maximum length that MCP recommends for a tool name. */
const MAX_NAME_LENGTH = 128
/** Since MCP 2026-07-28, a POST with one of these methods opens the stream that a GET opened before. */
const STREAM_METHODS: readonly unknown[] = ['subscriptions/listen', 'events/stream']

interface GuardOptions {
  route: string
  rules: ScopeRules
  bodyBytes: number
}

/**
 * Returns a function that checks a request to one MCP server. It throws, or passes the request to the SDK's transport.
 */
export function createServerGuard(
  site: SiteContext,
  server: GuardOptions,
): (ctx: RequestContext) => Promise<undefined> {
  const owners = new SessionOwners()
  const watchStream = createStreamWatcher(site)

  return async (ctx) => {
    site.registry.validate()
    if (ctx.normalizedPath !== server.route)
      throw new ProtocolError(404, 'not_found', `The MCP server accepts requests at ${server.route} only.`)
    const auth = await authenticateRequest(ctx)
    if (!auth) throw createUnauthenticatedError(ctx)
    const message = ctx.method === 'POST' ? await readMessage(ctx, server.bodyBytes) : undefined
    ctx.mcp = message && toMcpSubject(message)
    const scopes = message ? server.rules.getRequiredScopes(message) : []
    let { caller } = auth
    if (scopes.length > 0) {
      authorize(auth, scopes)
      await assumeAccount(ctx, auth)
    } else {
      caller = await continueAnonymously(ctx, auth)
    }
    owners.assertAllowed(ctx, auth.caller)
    if (message?.method === 'initialize') owners.recordOwner(ctx, auth.caller)
    if (ctx.method === 'GET' || STREAM_METHODS.includes(message?.method))
      watchStream(ctx.response, auth, () => owners.isAllowed(ctx, auth.caller))
    const call: ToolCall = { ctx, auth, caller }
    attachToolCall(call)
    if (message?.method === 'tools/call' && site.events.hasListeners('call.allowed')) detectToolFailure(ctx)
    if (message && hasApproval(message)) {
      // A tool handler can only return a success or a failure, and an unknown outcome must appear as neither
      // (Operations 3 §7). Buffering lets `call.error` replace the SDK's response.
      bufferResponse(ctx.response, () => call.error && jsonReply(call.error.status, call.error, call.error.headers))
    }
    return undefined
  }
}

/** A token of unknown format is an invalid token, not a missing one (1.0 §7, RFC 6750 §3.1). */
function createUnauthenticatedError(ctx: RequestContext): ProtocolError {
  if (!ctx.headers.authorization) return createMissingCredentialsError(ctx)
  const description = 'The Authorization header has no access token that this site issued.'
  return invalidToken(ctx.site, { version: '1.0', route: ctx.route }, description)
}

/**
 * Reads one message and rejects a batch: MCP 2025-06-18 has none, and calls with different scopes would share one
 * account.
 */
async function readMessage(ctx: RequestContext, maxBytes: number): Promise<JsonObject> {
  const message = await readJson(ctx, maxBytes)
  // Without the parsed body, a transport reads `rawBody` and SDK 2's `toNodeHandler` iterates over the request, whose
  // stream is now consumed. Both must yield the checked message.
  const rawBody = Buffer.from(JSON.stringify(message))
  Object.assign(ctx.request, {
    rawBody,
    async *[Symbol.asyncIterator]() {
      yield rawBody
    },
  })
  return message
}

function toMcpSubject({ method, params }: JsonObject): McpSubject {
  const truncateName = (name: unknown): string | undefined =>
    typeof name === 'string' ? name.slice(0, MAX_NAME_LENGTH) : undefined
  const tool = method === 'tools/call' && isJsonObject(params) ? params.name : undefined
  return { mcpMethod: truncateName(method), tool: truncateName(tool) }
}

function hasApproval({ method, params }: JsonObject): boolean {
  return method === 'tools/call' && isJsonObject(params) && isJsonObject(params._meta) && APPROVAL_META in params._meta
}
