import { createHmac } from 'node:crypto'
import { randomId } from '@poppy-kit/protocol/node'
import { z } from 'zod'
import type { Awaitable } from '../http/handler.ts'
import { functionSchema, parseOptions } from '../site/options.ts'
import { createLoginPreset, type LoginPreset } from './presets.ts'
import { type PresetAdapter, RequestSessions, replaceRequestCookies, TOKEN_TTL_SECONDS } from './request-credentials.ts'

/** The fields of a Better Auth user that the preset reads. */
export interface BetterAuthUser {
  /** The account id. */
  id: string
  /** Set by the admin plugin. */
  banned?: boolean | null
  /** The end of a temporary ban. */
  banExpires?: Date | string | null
}

/** The result of `betterAuth()`. */
export interface BetterAuthInstance {
  /** Its internal context. */
  $context: Promise<unknown>
  /** Its server-side API. */
  api: object
}

/** The options of `betterAuthLogin`. */
export interface BetterAuthLoginOptions<Host, User> {
  /** Whether agents may act as `user`. A deleted user, and one that the admin plugin has banned, is always rejected. */
  isUserAllowed?(user: User): Awaitable<boolean>
  /** A user's name on the consent page. Defaults to the e-mail address. */
  getDisplayName?(user: User): string | null | undefined
  /** Recomputes what the site's earlier middleware derives from a login, other than the usual `user` properties. */
  derive?(host: Host, user: User | undefined): unknown
}

interface AuthContext {
  secret: string
  authCookies: Record<'sessionToken' | 'dontRememberToken', { name: string }> & Record<string, { name: string }>
  internalAdapter: {
    findUserById(id: string): Promise<BetterAuthUser | null>
    findSession(token: string, ...rest: unknown[]): Promise<unknown>
  }
}

interface SessionApi {
  getSession(input: { headers: Headers; query: object }): Promise<{
    user?: BetterAuthUser
    session?: { impersonatedBy?: string | null }
  } | null>
}

const argumentsSchema = z.strictObject({
  auth: z.custom((auth) => Object(auth).$context instanceof Promise, 'expected the result of betterAuth()'),
  isUserAllowed: functionSchema().optional(),
  getDisplayName: functionSchema().optional(),
  derive: functionSchema().optional(),
})

/** Creates the preset for Better Auth. An agent's session is never written to its database. */
export function createBetterAuthPreset<Host, User extends BetterAuthUser>(
  auth: BetterAuthInstance,
  options: BetterAuthLoginOptions<Host, User>,
  adapter: PresetAdapter<Host>,
): LoginPreset<Host> {
  parseOptions('betterAuthLogin', argumentsSchema, { ...options, auth })
  const { isUserAllowed, getDisplayName, derive } = options
  const sessions = new RequestSessions<object>()
  let patchedContext: Promise<AuthContext> | undefined

  function getContext(): Promise<AuthContext> {
    patchedContext ??= (auth.$context as Promise<AuthContext>).then((context) => {
      const { internalAdapter } = context
      const findStoredSession = internalAdapter.findSession.bind(internalAdapter)
      internalAdapter.findSession = async (token, ...rest) => sessions.find(token) ?? findStoredSession(token, ...rest)
      return context
    })
    return patchedContext
  }

  async function findUser(id: string): Promise<User | undefined> {
    const user = (await (await getContext()).internalAdapter.findUserById(id)) as User | null
    if (!user || isBanned(user)) return undefined
    return !isUserAllowed || (await isUserAllowed(user)) ? user : undefined
  }

  return createLoginPreset<Host, User>(
    { findUser, getDisplayName, derive },
    {
      keys: [],
      async read(host) {
        const { cookie = '', authorization } = adapter.getResponse(host).req.headers
        const headers = new Headers({ cookie, ...(authorization && { authorization }) })
        // The cookie cache may hold a revoked session, which must not connect an agent.
        const query = { disableCookieCache: true, disableRefresh: true }
        const result = await (auth.api as SessionApi).getSession({ headers, query })
        // An administrator who impersonates a user must not obtain access that outlasts the impersonation.
        return { user: result?.session?.impersonatedBy ? undefined : result?.user }
      },
      async write(host, login) {
        const { secret, authCookies } = await getContext()
        const response = adapter.getResponse(host)
        const token = sessions.set(response, login && createSession(login.user as User))
        const signCookie = (value: string): string =>
          `${value}.${createHmac('sha256', secret).update(value).digest('base64')}`
        const names = Object.values(authCookies).map(({ name }) => name)
        replaceRequestCookies(
          response.req,
          (name) => names.some((loginName) => name.startsWith(loginName)),
          // The second cookie stops Better Auth from extending the session or caching it in a cookie.
          token
            ? {
                [authCookies.sessionToken.name]: signCookie(token),
                [authCookies.dontRememberToken.name]: signCookie('true'),
              }
            : {},
        )
        adapter.exposeUser(host, login?.user)
        // Earlier middleware may have stored the browser's own session. Its shape is the site's, so `derive` restores it.
        delete adapter.getLocals(host).session
      },
    },
  )
}

function isBanned({ banned, banExpires }: BetterAuthUser): boolean {
  return Boolean(banned) && !(banExpires && new Date(banExpires).getTime() < Date.now())
}

function createSession(user: BetterAuthUser): object {
  const session = {
    id: randomId(),
    // Handlers can read this field, so it is not the token that finds the session.
    token: randomId(),
    userId: user.id,
    // Not a recent login, so endpoints that require a fresh session reject it.
    createdAt: new Date(0),
    updatedAt: new Date(),
    expiresAt: new Date(Date.now() + TOKEN_TTL_SECONDS * 1000),
  }
  return { session, user }
}
