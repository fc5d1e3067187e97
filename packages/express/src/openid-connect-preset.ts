import { type Awaitable, createLoginPreset, functionSchema, type LoginPreset, parseOptions } from '@poppy-kit/core'
import type { Request } from 'express'
import { z } from 'zod'
import { exposeUser } from './presets.ts'

type Claims = Record<string, unknown>

/** The options of `openidConnectLogin`. */
export interface OpenidConnectLoginOptions {
  /**
   * Returns the claims for `req.oidc.user`, or nothing for a deleted or banned user. By default the only claim is
   * `sub`.
   */
  findUser?: (sub: string, req: Request) => Awaitable<object | null | undefined | false>
  /**
   * Recomputes what the site's earlier middleware derives from a login, other than `req.user` and `res.locals.user`.
   */
  derive?: (req: Request, user: Claims | undefined) => unknown
}

const optionsSchema = z.strictObject({
  findUser: functionSchema().optional(),
  derive: functionSchema().optional(),
})

/**
 * The hooks for a site that logs users in with `express-openid-connect`. The account is the `sub` claim. An agent's
 * `req.oidc` has the user's claims, and none of the provider's tokens.
 *
 * @example
 * createSite({ name, origin, ...openidConnectLogin({ findUser: (sub) => profiles.find(sub) }) })
 */
export function openidConnectLogin(options: OpenidConnectLoginOptions = {}): LoginPreset<Request> {
  parseOptions('openidConnectLogin', optionsSchema, options)
  const { findUser = () => ({}), derive } = options

  async function findClaims(sub: string, req: Request): Promise<Claims | undefined> {
    const claims = await findUser(sub, req)
    return claims ? { ...claims, sub } : undefined
  }

  return createLoginPreset<Request, Claims>(
    { findUser: findClaims, derive },
    {
      keys: [],
      read: (req) => ({ id: Reflect.get(req, 'oidc')?.user?.sub, user: Reflect.get(req, 'oidc')?.user }),
      write(req, login) {
        const oidc = createOidcStub(login?.user as Claims | undefined)
        // The no-op setter prevents a later auth() middleware from restoring the browser's own login.
        Object.defineProperty(req, 'oidc', { configurable: true, enumerable: true, get: () => oidc, set() {} })
        exposeUser(req, login?.user)
      },
    },
  )
}

function createOidcStub(user: Claims | undefined): object {
  return { user, idTokenClaims: user, isAuthenticated: () => user !== undefined, fetchUserInfo: async () => user }
}
