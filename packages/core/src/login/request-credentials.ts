// For login libraries that read a cookie or header again in each handler.
import type { IncomingMessage, ServerResponse } from 'node:http'
import { randomId } from '@poppy-kit/protocol/node'
import { redactFromResponse } from '../http/response-redaction.ts'

/** The lifetime of a token that a preset signs for one request. */
export const TOKEN_TTL_SECONDS = 60

/** What a preset needs from a framework. `Host` is Express's `req` or Koa's `ctx`. */
export interface PresetAdapter<Host> {
  /** Returns Node's response, whose `req` is Node's request. */
  getResponse(host: Host): ServerResponse
  /** Returns `res.locals` or `ctx.state`. */
  getLocals(host: Host): Record<string, unknown>
  /** Sets the framework's usual copies of the user. */
  exposeUser(host: Host, user: unknown): void
}

/** Removes the request's cookies that `isLoginCookie` matches, and adds `cookies`. The response is not changed. */
export function replaceRequestCookies(
  request: IncomingMessage,
  isLoginCookie: (name: string) => boolean,
  cookies: Record<string, string>,
): void {
  const kept = (request.headers.cookie ?? '')
    .split(';')
    .map((pair) => pair.trim())
    .filter((pair) => pair && !isLoginCookie(pair.replace(/\s*=.*/s, '')))
  const added = Object.entries(cookies).map(([name, value]) => `${name}=${encodeURIComponent(value)}`)
  if (kept.length + added.length > 0) request.headers.cookie = [...kept, ...added].join('; ')
  else delete request.headers.cookie
  // cookie-parser has already copied the header.
  const parsed: Record<string, unknown> | undefined = Reflect.get(request, 'cookies')
  if (!parsed) return
  for (const name of Object.keys(parsed).filter(isLoginCookie)) delete parsed[name]
  Object.assign(parsed, cookies)
}

/** Redacts the last part of a JWT, which is its signature or authentication tag. Without it, the token is invalid. */
export function redactToken(response: ServerResponse, token: string): void {
  redactFromResponse(response, token.split('.').findLast(Boolean) ?? token)
}

/** Sessions that exist only in this process's memory, each until its request's response ends. */
export class RequestSessions<Session> {
  readonly #sessions = new Map<string, Session>()
  readonly #tokens = new WeakMap<ServerResponse, string>()

  find(token: string): Session | undefined {
    return this.#sessions.get(token)
  }

  /** Replaces the session of a request, or deletes it for `undefined`. Returns the token of the new session. */
  set(response: ServerResponse, session: Session | undefined): string | undefined {
    const previousToken = this.#tokens.get(response)
    if (previousToken) this.#sessions.delete(previousToken)
    if (!session || response.closed || response.writableFinished) return undefined
    if (!previousToken) {
      const deleteSession = (): void => void this.set(response, undefined)
      response.once('finish', deleteSession).once('close', deleteSession)
    }
    const token = randomId(32)
    this.#tokens.set(response, token)
    this.#sessions.set(token, session)
    redactFromResponse(response, token)
    return token
  }
}
