import { beforeHeaders } from '@poppy-kit/core'
import { ConfigError } from '@poppy-kit/protocol'
import type { Request, Response } from 'express'

/** Prevents each supported session library from saving the session when the response ends. */
export function disableSessionSave(req: Request, sessionId: string): boolean {
  if ('oidc' in req && req.res) suppressOpenidConnectCookie(req, req.res)
  if (Reflect.get(req, 'sessionOptions')) {
    // cookie-session keeps a reference to the real session, and sets its cookie if earlier middleware changed it.
    Reflect.defineProperty(Reflect.get(req, 'session') ?? {}, 'isChanged', { value: false })
    return false
  }
  if ('sessionID' in req) replaceSessionId(req, sessionId)
  else Object.defineProperty(req, 'sessionOptions', lateCookieSession)
  return true
}

/**
 * Handlers get an id that is unique to the agent's Session. express-session sets no cookie if `sessionID` is not a
 * primitive string, so it is a `String` object while the headers are written. Its `save` call reaches only the stub.
 */
function replaceSessionId(req: Request, sessionId: string): void {
  const res = req.res as Response
  let hasHeadStarted = false
  beforeHeaders(res, () => {
    hasHeadStarted = true
  })
  Object.defineProperty(req, 'sessionID', {
    configurable: true,
    enumerable: true,
    get: () => (hasHeadStarted && !res.headersSent ? new String(sessionId) : sessionId),
    set() {},
  })
}

// If cookie-session is mounted after the kit, it sets this property and then fails with "Cannot redefine property".
const lateCookieSession: PropertyDescriptor = {
  configurable: true,
  set() {
    throw new ConfigError(
      'session_after_kit',
      "cookie-session is mounted after the kit's middleware. Mount cookie-session before it.",
    )
  },
}

/**
 * express-openid-connect sets its cookie on every response, whole or in numbered chunks. The cookie has the same name
 * as the non-configurable property that the library defines on `req`.
 */
function suppressOpenidConnectCookie(req: Request, res: Response): void {
  const setCookie = res.cookie.bind(res) as (name: string, ...rest: unknown[]) => Response
  const isOidcCookie = (name: string): boolean =>
    Object.getOwnPropertyDescriptor(req, name.replace(/\.\d+$/, ''))?.configurable === false
  res.cookie = (name: string, ...rest: unknown[]) => (isOidcCookie(name) ? res : setCookie(name, ...rest))
}
