import type { Alternative } from '@poppy-kit/protocol'
import type { Company } from './agent.ts'
import { type ApiInit, addAudience, callApi, createApiRequest } from './apis/api-call.ts'
import { createMcpServer, type McpServer } from './apis/mcp.ts'
import { type Feedback, fetchSkill, fetchTasks, type Skill, sendFeedback, type Tasks } from './apis/tasks.ts'
import {
  type Conversation,
  createConversation,
  type SendOptions,
  startConversation,
} from './conversations/conversation.ts'
import type { OutgoingMessage } from './conversations/events.ts'
import { isWrite } from './http/requests.ts'
import type { SignOptions } from './oauth/jwts.ts'
import type { Operation } from './operations/operation.ts'
import { fetchPageOperation, type PageAction } from './operations/page-operation.ts'
import type { SessionContext } from './session-context.ts'
import type { SessionContextRef } from './session-context-ref.ts'
import type { SignInOptions, SignInResult } from './sign-in/attempt.ts'
import { type DeviceSignIn, startDeviceSignIn } from './sign-in/device.ts'
import { type DirectSignIn, startDirectSignIn } from './sign-in/direct.ts'
import { type MediatedSignInOptions, signInMediated } from './sign-in/mediated.ts'
import { type CallOptions, withAbortSignal } from './time.ts'
import { type BrowserDriver, type Joined, type JoinOptions, joinBrowser } from './website/join.ts'
import { browse, fetchPage, type Website } from './website/website.ts'

/** One user's activity at one company, across its APIs, website and conversations. Tokens renew automatically. */
export class Session {
  readonly #contextRef: SessionContextRef

  /** Use `company.session()` to create a Session. */
  constructor(contextRef: SessionContextRef) {
    this.#contextRef = contextRef
  }

  get #context(): SessionContext {
    return this.#contextRef.current
  }

  /** The company. It is rediscovered if it stops serving the version that this Session started with. */
  get company(): Company {
    return this.#context.company
  }

  /** The Session ID. It changes when the company ends the Session and the client starts another. */
  get id(): string {
    return this.#context.adapter.sessionId
  }

  /** The user's pseudonymous ID at this company. */
  get userId(): string {
    return this.#context.userId
  }

  /** Whether the Session is signed in to the user's account. */
  get signedIn(): boolean {
    return this.#context.tokens.signedIn
  }

  /** The granted scopes. Empty while signed out. */
  get scopes(): readonly string[] {
    return this.#context.tokens.scopes
  }

  /**
   * Calls a URL under a server of one of the company's OpenAPI descriptions, or on its origin if it has none. Returns
   * the API's response with any status, and follows no redirect. Protocol errors are thrown as `ScopeError`,
   * `RateLimitError`, `ApprovalRequiredError` or `RefusalError`.
   *
   * @example const response = await session.fetch('/api/bookings', { json: { room: 'loft' } })
   */
  async fetch(url: string | URL, init: ApiInit = {}): Promise<Response> {
    const request = await createApiRequest(this.#context, url, init)
    return this.#contextRef.run((context) => callApi(context, request), {
      signal: request.signal,
      writes: isWrite(request),
    })
  }

  /**
   * Returns the credential headers for one API call, for use with another HTTP client. They contain secrets. `options`
   * applies to the Session JWT, or to the DPoP proof in draft 0.1, so that a test can invalidate one property. `scopes`
   * limits the access token to some of the granted scopes, and `nonce` is the `DPoP-Nonce` that the API last sent.
   */
  async sign(
    method: string,
    url: string | URL,
    { scopes, ...options }: SignOptions & CallOptions & { scopes?: readonly string[]; nonce?: string } = {},
  ): Promise<Record<string, string>> {
    const context = this.#context
    const request = await createApiRequest(context, url, { method, signal: options.signal })
    const { audience } = await addAudience(context, request)
    return context.httpClient.signRequest(
      { ...request, audience: async () => ({ ...(await audience?.()), scopes }) },
      options,
    )
  }

  /** Starts a sign-in at a URL that the user opens in their own browser, which redirects to `identity.redirectUri`. */
  signInDirect(options: SignInOptions): Promise<DirectSignIn> {
    return startDirectSignIn(this.#context, options)
  }

  /** Starts a sign-in with a URL and a user code, which the user can enter on any device. */
  signInDevice(options: SignInOptions): Promise<DeviceSignIn> {
    return startDeviceSignIn(this.#context, options)
  }

  /** Signs in with credentials that the user gave to the agent. Prefer direct or device sign-in. */
  signInMediated(options: MediatedSignInOptions): Promise<SignInResult> {
    return signInMediated(this.#context, options)
  }

  /** Renews the access token now, which detects a revoked sign-in. Requests renew it automatically before expiry. */
  async refresh({ signal }: CallOptions = {}): Promise<void> {
    signal?.throwIfAborted()
    await withAbortSignal(this.#context.tokens.refresh(), signal)
  }

  /**
   * Revokes all of the user's refresh tokens at this company. If it throws, the Session is signed out locally; call it
   * again to complete the revocation.
   */
  async signOut({ signal }: CallOptions = {}): Promise<void> {
    signal?.throwIfAborted()
    await withAbortSignal(this.#context.tokens.signOut(), signal)
  }

  /** Returns a built-in browser, with cookies but no scripts, joined to this Session if the company supports that. */
  browse(options: CallOptions = {}): Promise<Website> {
    return this.#contextRef.run((context) => browse(context, options), options)
  }

  /** Joins a browser of your own to this Session. In 1.0, join again after signing in. */
  join(browser: BrowserDriver, options: JoinOptions = {}): Promise<Joined> {
    return this.#contextRef.run((context) => joinBrowser(context, browser, options), options)
  }

  /** Returns the operation for a 1.0 website action that your own joined browser submitted. */
  pageOperation(action: PageAction, { signal }: CallOptions = {}): Promise<Operation> {
    return fetchPageOperation(this.#context, action, signal)
  }

  /** Fetches a page of the website without cookies or an access token. */
  page(url: string | URL, options: CallOptions = {}): Promise<Response> {
    return this.#contextRef.run((context) => fetchPage(context, url, options), options)
  }

  /** Returns the MCP server that the company lists at `url`, or the first listed one. */
  mcp(url?: string): McpServer {
    return createMcpServer(this.#contextRef, url)
  }

  /** Starts a conversation with `message`. */
  startConversation(message: string | OutgoingMessage, options: SendOptions = {}): Promise<Conversation> {
    return this.#contextRef.run((context) => startConversation(context, message, options), { ...options, writes: true })
  }

  /** Resumes a conversation that this user started in any Session. Reading continues after `cursor`. */
  resumeConversation(id: string, cursor?: string): Conversation {
    return createConversation(this.#context, id, { cursor })
  }

  /** Fetches the company's excluded tasks and skills. Both are empty if it publishes none, as in draft 0.1. */
  tasks(options: CallOptions = {}): Promise<Tasks> {
    return this.#contextRef.run((context) => fetchTasks(context, options), options)
  }

  /** Fetches a skill's content and verifies its digest. */
  skill(skill: Skill, options: CallOptions = {}): Promise<Blob> {
    return fetchSkill(this.#context, skill, options)
  }

  /** Reports a task that could not be completed. The company may return an alternative. 1.0 only. */
  feedback(report: Feedback, options: CallOptions = {}): Promise<Alternative | undefined> {
    return this.#contextRef.run((context) => sendFeedback(context, report, options), options)
  }
}
