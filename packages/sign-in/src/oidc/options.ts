import { type Awaitable, functionSchema, parseOptions, positiveInteger } from '@poppy-kit/core'
import { z } from 'zod'

/** The user's claims, from the ID token and the UserInfo or `endpoints.user` response. */
export type OidcClaims = Record<string, unknown>

/** The options of `oidcLogin`. */
export interface OidcLoginOptions {
  /** The server's issuer, such as `https://id.rooms.example/realms/rooms`. */
  issuer: string
  /** The id of a confidential client of that server, with the redirect URI `<origin>/poppy/login/callback`. */
  clientId: string
  /** That client's secret. */
  clientSecret: string
  /** How the secret is sent: in the form (the default), or by HTTP Basic. */
  clientAuth?: 'post' | 'basic'
  /**
   * The URLs of a server without OpenID discovery. With `user`, plain OAuth is sufficient: that URL is requested with
   * the access token and must return the user as a JSON object.
   */
  endpoints?: { authorization: string; token: string; user?: string }
  /** Defaults to `openid profile email`, and with `endpoints.user` to none. */
  scope?: string
  /** Additional parameters of the authorization request, such as `{ prompt: 'login' }`. */
  parameters?: Record<string, string>
  /** Returns the site's account id, or `undefined` if the user has no account. Defaults to `sub`, then `id`. */
  accountOf?(claims: OidcClaims): Awaitable<string | number | null | undefined>
  /** The time limit of a login attempt, and the lifetime of the resulting login. Defaults to 600. */
  loginSeconds?: number
  /** The timeout of each request to the server. Defaults to 5. */
  timeoutSeconds?: number
}

export interface OidcSettings extends OidcLoginOptions {
  scope: string
  loginSeconds: number
  timeoutSeconds: number
  /** Whether the server issues ID tokens. */
  isOpenid: boolean
}

const RESERVED_PARAMETER = /^(client_id|redirect_uri|response_(type|mode)|scope|state|nonce|code_challenge(_method)?)$/
const nonEmptyString = z.string().trim().min(1)

const optionsSchema = z.strictObject({
  issuer: nonEmptyString,
  clientId: nonEmptyString,
  clientSecret: nonEmptyString,
  clientAuth: z.enum(['post', 'basic']).optional(),
  endpoints: z
    .strictObject({ authorization: nonEmptyString, token: nonEmptyString, user: nonEmptyString.optional() })
    .optional(),
  scope: z.string().optional(),
  parameters: z
    .record(z.string(), z.string())
    .refine(
      (input) => !Object.keys(input).some((name) => RESERVED_PARAMETER.test(name)),
      'expected no parameter that oidcLogin sets itself, such as state or redirect_uri',
    )
    .optional(),
  accountOf: functionSchema<OidcLoginOptions['accountOf']>().optional(),
  loginSeconds: positiveInteger(600),
  timeoutSeconds: positiveInteger(5),
})

export function resolveOidcOptions(input: OidcLoginOptions): OidcSettings {
  const options = parseOptions('oidcLogin', optionsSchema, input)
  const isOpenid = options.endpoints?.user === undefined
  const requested = (options.scope ?? (isOpenid ? 'profile email' : '')).split(' ').filter(Boolean)
  return { ...options, isOpenid, scope: [...new Set(isOpenid ? ['openid', ...requested] : requested)].join(' ') }
}
