/** The data of a browser's session. */
export interface UserSession {
  user?: string
  csrfToken?: string
  /** Set by a failed login, and cleared when the login page has shown it. */
  hasLoginFailed?: boolean
}

/** The parsed fields of a query or a request body. They are not validated. */
export type Fields = Record<string, unknown>

export const GUEST = 'demo-guest'
export const STAFF = 'demo-staff'
/** The password of both demo accounts. A real site stores a hash per account. */
export const PASSWORD = 'demo'

export function findUser(name: unknown): string | undefined {
  return [GUEST, STAFF].find((user) => user === name)
}

export function findStaffMember(user: string | undefined): { id: string; name: string } | undefined {
  return user === STAFF ? { id: user, name: 'Front desk' } : undefined
}

/** Returns the user that the login form identifies, or `undefined` if the credentials are wrong. */
export function authenticateUser({ user, password }: Fields): string | undefined {
  return typeof user === 'string' && password === PASSWORD ? findUser(user.trim().toLowerCase()) : undefined
}

/** Returns `path` if it is a path on this site, and otherwise `/`. This prevents open redirects. */
export function toLocalPath(path: unknown): string {
  return typeof path === 'string' && /^\/(?![/\\])[!-~]*$/.test(path) ? path : '/'
}

export function getLoginUrl(next: unknown): string {
  return `/login?next=${encodeURIComponent(toLocalPath(next))}`
}
