import { randomId } from '@poppy-kit/protocol/node'
import { z } from 'zod'
import type { Awaitable } from '../http/handler.ts'
import { functionSchema, parseOptions } from '../site/options.ts'
import { createLoginPreset, type Login, type LoginPreset, type UserOptions, userOptionsSchema } from './presets.ts'
import {
  type PresetAdapter,
  RequestSessions,
  redactToken,
  replaceRequestCookies,
  TOKEN_TTL_SECONDS,
} from './request-credentials.ts'

type Claims = Record<string, unknown>

/** The options of `authjsLogin`. `idOf` receives `session.user`. */
export type AuthjsLoginOptions<Host, User> = UserOptions<Host, User> & {
  /** Returns the request's session, as in `(req) => getSession(req, config)`. */
  getSession(host: Host): Awaitable<{ user?: unknown } | null | undefined>
  /** `encode` from `@auth/core/jwt`. The JWT session strategy requires it, unless the configuration has `jwt.encode`. */
  encode?(parameters: { token: Claims; secret: string | string[]; salt: string; maxAge: number }): Awaitable<string>
  /** The claims that the site's `jwt` callback adds at login, such as a role. */
  getClaims?(user: User): Claims
}

interface AuthjsConfig {
  secret?: string | string[]
  adapter?: { getSessionAndUser(token: string): unknown }
  session?: { strategy?: 'jwt' | 'database'; maxAge?: number }
  jwt?: { encode?: AuthjsLoginOptions<unknown, unknown>['encode'] }
  cookies?: { sessionToken?: { name?: string } }
}

/** Auth.js chooses between them for each request, by its protocol. */
const DEFAULT_COOKIE_NAMES = ['authjs.session-token', '__Secure-authjs.session-token']
const DEFAULT_MAX_AGE_SECONDS = 30 * 24 * 3600

/** Creates the preset for Auth.js, with either session strategy. */
export function createAuthjsPreset<Host, User>(
  authConfig: object,
  options: AuthjsLoginOptions<Host, User>,
  adapter: PresetAdapter<Host>,
): LoginPreset<Host> {
  const config: AuthjsConfig = Object(authConfig)
  const database = config.session?.strategy === 'jwt' ? undefined : config.adapter
  const schema = userOptionsSchema
    .extend({
      config: z.custom((input) => Array.isArray(Object(input).providers), 'expected the Auth.js configuration object'),
      getSession: functionSchema(),
      encode: functionSchema().optional(),
      getClaims: functionSchema().optional(),
    })
    .refine(
      (input) => database ?? config.jwt?.encode ?? input.encode,
      "expected encode, from '@auth/core/jwt', because the session strategy is jwt",
    )
  parseOptions('authjsLogin', schema, { ...options, config: authConfig })
  const { getSession, getClaims } = options
  const encode = config.jwt?.encode ?? options.encode
  const customName = config.cookies?.sessionToken?.name
  const cookieNames = customName ? [customName] : DEFAULT_COOKIE_NAMES
  const sessions = new RequestSessions<object>()
  if (database) {
    const findStoredSession = database.getSessionAndUser.bind(database)
    database.getSessionAndUser = (token) => sessions.find(token) ?? findStoredSession(token)
  }

  function createDatabaseSession({ id, user }: Login): object {
    // Auth.js writes a new expiry to the database once less than `maxAge` remains.
    const ttlSeconds = (config.session?.maxAge ?? DEFAULT_MAX_AGE_SECONDS) + TOKEN_TTL_SECONDS
    const expires = new Date(Date.now() + ttlSeconds * 1000)
    // The `session` callback can read `sessionToken`, so it is not the token that finds the session.
    return { session: { sessionToken: randomId(), userId: Object(user).id ?? id, expires }, user }
  }

  async function encodeSession({ id, user }: Login, salt: string): Promise<string | undefined> {
    const { id: sub = id, name, email, image: picture } = user as Claims
    const token = { sub: String(sub), name, email, picture, ...getClaims?.(user as User) }
    const secret = config.secret?.length ? config.secret : (process.env.AUTH_SECRET ?? '')
    return encode?.({ token, secret, salt, maxAge: TOKEN_TTL_SECONDS })
  }

  return createLoginPreset(options, {
    keys: [],
    read: async (host) => ({ user: (await getSession(host))?.user }),
    async write(host, login) {
      const response = adapter.getResponse(host)
      const databaseToken = database && sessions.set(response, login && createDatabaseSession(login))
      const cookies: Record<string, string> = {}
      for (const name of cookieNames) {
        const token = database ? databaseToken : login && (await encodeSession(login, name))
        if (!token) continue
        if (!database) redactToken(response, token)
        cookies[name] = token
      }
      // Auth.js joins all the cookies whose names start with the session cookie's name.
      replaceRequestCookies(response.req, (name) => cookieNames.some((prefix) => name.startsWith(prefix)), cookies)
      adapter.exposeUser(host, login?.user)
      // The Auth.js guide stores the session there, and reads it in preference to the cookie.
      const locals = adapter.getLocals(host)
      if ('session' in locals) locals.session = login ? await getSession(host) : null
    },
  })
}
