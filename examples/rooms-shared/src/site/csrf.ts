import { randomUUID } from 'node:crypto'
import { isApiPath, RequestError, STALE_FORM_MESSAGE } from './errors.ts'
import { type Fields, getLoginUrl, toLocalPath, type UserSession } from './login.ts'
import { getCheckoutUrl } from './rentals.ts'

export function getCsrfToken(session: UserSession): string {
  session.csrfToken ??= randomUUID()
  return session.csrfToken
}

export function isCsrfValid(method: string, { csrfToken }: UserSession, { _csrf }: Fields): boolean {
  return method === 'GET' || method === 'HEAD' || (csrfToken !== undefined && _csrf === csrfToken)
}

/**
 * Returns where to redirect a form with an invalid token: normally the same form, with a current token. The usual cause
 * is a login or logout in another tab. Throws if there is no form to return to.
 *
 * The message is selected by a query parameter, because writing the session would let a cross-site post replace the
 * user's cookie.
 */
export function getCsrfRedirect(path: string, { user, csrfToken }: UserSession, body: Fields): string {
  if (isApiPath(path)) throw new RequestError(403, "_csrf must be the session's CSRF token.")
  switch (path) {
    case '/login':
      return user && user === body.user ? toLocalPath(body.next) : `${getLoginUrl(body.next)}&stale=1`
    case '/logout':
      // A logout in another tab has already destroyed the session.
      if (!user && !csrfToken) return '/'
      throw new RequestError(403, STALE_FORM_MESSAGE)
    case '/bookings':
      return `${getCheckoutUrl(body)}&stale=1`
    default:
      return `${toLocalPath(path)}?stale=1`
  }
}
