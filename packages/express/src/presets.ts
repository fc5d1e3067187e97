import {
  createLoginPreset,
  createSessionPreset,
  type LoginPreset,
  parseOptions,
  type SessionLoginOptions,
  type UserOptions,
  userOptionsSchema,
} from '@poppy-kit/core'
import type { Request } from 'express'

/**
 * The hooks for a site that keeps its login in a property of `req.session`. It also sets and clears `req.user` and
 * `res.locals.user`.
 *
 * @example
 * createSite({ name, origin, ...sessionLogin({ userKey: 'user', findUser: (id) => users.find(id) }) })
 */
export function sessionLogin<User>(options: SessionLoginOptions<Request, User>): LoginPreset<Request> {
  return createSessionPreset(options, exposeUser)
}

/**
 * The hooks for a site that logs users in with Passport. `findUser` returns what `deserializeUser` would. It sets and
 * clears `req.user`, which `req.isAuthenticated()` reads, and `res.locals.user`.
 *
 * @example
 * createSite({ name, origin, ...passportLogin({ findUser: (id) => User.findById(id) }) })
 */
export function passportLogin<User>(options: UserOptions<Request, User>): LoginPreset<Request> {
  parseOptions('passportLogin', userOptionsSchema, options)
  // Set by passport.initialize({ userProperty }).
  const getUserProperty = (req: Request): string => Reflect.get(req, '_userProperty') ?? 'user'
  return createLoginPreset(options, {
    keys: ['passport'],
    read: (req) => ({ user: Reflect.get(req, getUserProperty(req)) }),
    write: (req, login) => exposeUser(req, login?.user, getUserProperty(req)),
  })
}

export function exposeUser(req: Request, user: unknown, property = 'user'): void {
  Reflect.set(req, property, user)
  if (req.res) req.res.locals.user = user
}
