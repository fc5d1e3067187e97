import { ConfigError } from '@poppy-kit/protocol'
import { z } from 'zod'
import type { Awaitable } from '../http/handler.ts'
import { functionSchema, parseOptions } from '../site/options.ts'
import type { LoginHooks } from '../site/site-options.ts'

/** The hooks for one way of logging in. Spread them into `createSite`. */
export type LoginPreset<Host> = LoginHooks<Host> & Required<Omit<LoginHooks<Host>, 'loginHeader'>>

type FindUser<Id, Host, User> = (id: Id, host: Host) => Awaitable<User | null | undefined | false>

/** How a preset converts between an account id and the site's user object. */
export type UserOptions<Host, User> = {
  /** A user's account id. Defaults to `user.id`. */
  idOf?: (user: User) => string | number
  /** A user's name on the consent page. Defaults to the first of `email`, `username`, `displayName`, `name` and `login`. */
  getDisplayName?: (user: User) => string | null | undefined
  /**
   * Recomputes what the site's earlier middleware derives from a login, other than the usual `user` properties. `user`
   * is `undefined` when the request must appear logged out.
   */
  derive?: (host: Host, user: User | undefined) => unknown
} & (
  | {
      /** Whether the site's ids are numbers. Defaults to `false`. */
      numericIds?: false
      /** Returns the user object that handlers expect, or nothing for a deleted or banned user. */
      findUser: FindUser<string, Host, User>
    }
  | {
      /** Whether the site's ids are numbers. The kit stores them as strings, and the preset converts them back. */
      numericIds: true
      /** Returns the user object that handlers expect, or nothing for a deleted or banned user. */
      findUser: FindUser<number, Host, User>
    }
)

/** The options of `sessionLogin`. At least one of `userKey` and `idKey` is required. */
export type SessionLoginOptions<Host, User> = UserOptions<Host, User> &
  (
    | {
        /** The session property that holds the user, as in `session.user = user`. */
        userKey: string
        /** The session property that also holds the user's id, if there is one. */
        idKey?: string
      }
    | {
        /** The session property that also holds the user, if there is one. */
        userKey?: string
        /** The session property that holds the user's id, as in `session.userId = user.id`. */
        idKey: string
      }
  )

/** A logged-in user. */
export interface Login {
  /** The account id, in the site's own type. */
  id: string | number
  /** The site's user object. */
  user: unknown
}

/** Reads and writes the login of a request, for one kind of site. */
export interface LoginAccessor<Host> {
  /** The session keys that hold the login. */
  keys: string[]
  /** Returns the request's account id or user object, if it is logged in. */
  read(host: Host): Awaitable<Partial<Login>>
  /** Sets the request's login, or clears it for `undefined`. */
  write(host: Host, login: Login | undefined): Awaitable<void>
}

export const userOptionsSchema: z.ZodObject = z.strictObject({
  findUser: functionSchema(),
  idOf: functionSchema().optional(),
  getDisplayName: functionSchema().optional(),
  derive: functionSchema().optional(),
  numericIds: z.boolean().optional(),
})

/** Creates the hooks for a login that `accessor` reads and writes. */
export function createLoginPreset<Host, User>(
  options: UserOptions<Host, User>,
  accessor: LoginAccessor<Host>,
): LoginPreset<Host> {
  const { idOf = (user) => (user as Login).id, getDisplayName = findDisplayName, derive, numericIds } = options
  const findUser = options.findUser as FindUser<string | number, Host, User>

  async function findLogin(host: Host, account: string): Promise<{ id: string | number; user: User } | undefined> {
    const id = numericIds ? parseNumericId(account) : account
    const user = await findUser(id, host)
    return user ? { id, user } : undefined
  }

  function getAccountId({ id, user }: Partial<Login>): string | number | undefined {
    return id ?? (user ? (idOf(user as User) ?? throwMissingId()) : undefined)
  }

  return {
    loginKeys: accessor.keys,
    currentAccount(host) {
      const login = accessor.read(host)
      return login instanceof Promise ? login.then(getAccountId) : getAccountId(login as Partial<Login>)
    },
    async accountName(host, account) {
      const login = await findLogin(host, account)
      // An identity provider's claims may have a name that the result of `findUser` lacks.
      return (login && getDisplayName(login.user)) || findDisplayName((await accessor.read(host)).user)
    },
    async isAccountActive(account) {
      // A `findUser` that depends on the request cannot decide without one.
      if (findUser.length > 1) return undefined
      let isRequestRead = false
      const request = new Proxy(
        {},
        {
          get() {
            isRequestRead = true
          },
        },
      ) as Host
      try {
        const login = await findLogin(request, account)
        return isRequestRead ? undefined : login !== undefined
      } catch (error) {
        if (isRequestRead) return undefined
        throw error
      }
    },
    async actAs(host, account) {
      const login = account === undefined ? undefined : await findLogin(host, account)
      await accessor.write(host, login)
      await derive?.(host, login?.user)
      return account === undefined || login !== undefined
    },
  }
}

/** Creates the preset for a login in a session property. `expose` sets the framework's usual copies of the user. */
export function createSessionPreset<Host extends object, User>(
  options: SessionLoginOptions<Host, User>,
  expose: (host: Host, user: unknown) => void,
): LoginPreset<Host> {
  const key = z.string().min(1).optional()
  const schema = userOptionsSchema
    .extend({ userKey: key, idKey: key })
    .refine(
      (input) => input.userKey ?? input.idKey,
      'expected userKey or idKey, to say where the session holds the login',
    )
  parseOptions('sessionLogin', schema, options)
  const { userKey, idKey } = options

  function getSession(host: Host): Record<string, unknown> {
    const { session } = host as { session?: Record<string, unknown> | null }
    return session ?? {}
  }

  return createLoginPreset(options, {
    keys: [userKey, idKey].filter((name) => name !== undefined),
    read: (host) =>
      idKey ? { id: getSession(host)[idKey] as Login['id'] } : { user: getSession(host)[userKey ?? ''] },
    write(host, login) {
      const session = getSession(host)
      if (userKey) setOrDelete(session, userKey, login?.user)
      if (idKey) setOrDelete(session, idKey, login?.id)
      expose(host, login?.user)
    },
  })
}

function findDisplayName(user: unknown): string | undefined {
  const names = ['email', 'username', 'preferred_username', 'displayName', 'name', 'login'].map(
    (key) => Object(user)[key],
  )
  return names.find((name) => typeof name === 'string' && name.trim() !== '')
}

function setOrDelete(session: Record<string, unknown>, key: string, value: unknown): void {
  if (value === undefined) delete session[key]
  else session[key] = value
}

// A rounded id would identify another user, and returning `false` would revoke the grant because of a configuration
// error.
function parseNumericId(account: string): number {
  const id = Number(account)
  if (Number.isSafeInteger(id) && String(id) === account) return id
  throw new ConfigError('invalid_account', 'An account id is not a safe integer. Remove numericIds from the preset.')
}

function throwMissingId(): never {
  throw new ConfigError('invalid_account', 'The logged-in user has no id. Give the preset idOf: (user) => user.name.')
}
