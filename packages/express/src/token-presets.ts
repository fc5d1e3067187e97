import {
  type AuthjsLoginOptions,
  type BetterAuthInstance,
  type BetterAuthLoginOptions,
  type BetterAuthUser,
  createAuthjsPreset,
  createBetterAuthPreset,
  createJwtPreset,
  type JwtLoginOptions,
  type LoginPreset,
  type PresetAdapter,
} from '@poppy-kit/core'
import type { Request, Response } from 'express'
import { exposeUser } from './presets.ts'

const adapter: PresetAdapter<Request> = {
  getResponse: (req) => req.res as Response,
  getLocals: (req) => (req.res as Response).locals,
  exposeUser,
}

/**
 * The hooks for a site whose login is a JWT in a header or cookie. An agent's request gets a short-lived token, which
 * is redacted from the response. It also sets and clears `req.auth`, as express-jwt does.
 *
 * @example
 * jwtLogin({
 *   findUser: (id) => users.find(id),
 *   verify: (token) => jwt.verify(token, secret).sub,
 *   sign: (user, expiresIn) => jwt.sign({ sub: user.id }, secret, { expiresIn }),
 * })
 */
export function jwtLogin<User>(options: JwtLoginOptions<Request, User>): LoginPreset<Request> {
  return createJwtPreset(options, adapter, (req, claims) => Reflect.set(req, 'auth', claims))
}

/**
 * The hooks for a site that logs users in with Better Auth. During an agent's request, `auth.api.getSession()` returns
 * a session that exists only in memory.
 *
 * @example
 * createSite({ name, origin, ...betterAuthLogin(auth) })
 */
export function betterAuthLogin<User extends BetterAuthUser = BetterAuthUser & Record<string, unknown>>(
  auth: BetterAuthInstance,
  options: BetterAuthLoginOptions<Request, User> = {},
): LoginPreset<Request> {
  return createBetterAuthPreset(auth, options, adapter)
}

/**
 * The hooks for a site that logs users in with Auth.js. `config` is the object that the site passes to Auth.js.
 *
 * @example
 * authjsLogin(config, { encode, getSession: (req) => getSession(req, config), findUser: (id) => users.find(id) })
 */
export function authjsLogin<User>(config: object, options: AuthjsLoginOptions<Request, User>): LoginPreset<Request> {
  return createAuthjsPreset(config, options, adapter)
}
