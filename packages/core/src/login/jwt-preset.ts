import type { IncomingMessage } from 'node:http'
import { ConfigError } from '@poppy-kit/protocol'
import { parseCookie } from 'cookie'
import { z } from 'zod'
import type { Awaitable } from '../http/handler.ts'
import { functionSchema, parseOptions } from '../site/options.ts'
import { createLoginPreset, type Login, type LoginPreset, type UserOptions, userOptionsSchema } from './presets.ts'
import { type PresetAdapter, redactToken, replaceRequestCookies, TOKEN_TTL_SECONDS } from './request-credentials.ts'

/** The options of `jwtLogin`. */
export type JwtLoginOptions<Host, User> = UserOptions<Host, User> & {
  /** Verifies a person's token and returns its account id. An exception means that the request is logged out. */
  verify(token: string): Awaitable<string | number | null | undefined>
  /** Returns a token for `user` that the site's own check accepts, and that expires after `expiresIn` seconds. */
  sign(user: User, expiresIn: number): Awaitable<string>
  /** The cookie that holds the token. */
  cookie?: string
  /** The header that holds the token. Defaults to `Authorization`, unless `cookie` is set. */
  header?: string
  /** The word before the token in the header. Defaults to `Bearer` in `Authorization`, and to none in other headers. */
  scheme?: string
}

const httpToken = z
  .string()
  .regex(/^[\w!#$%&'*+.^`|~:-]+$/, 'expected a name without spaces or separators')
  .optional()
const optionsSchema = userOptionsSchema.extend({
  verify: functionSchema(),
  sign: functionSchema(),
  cookie: httpToken,
  header: httpToken,
  scheme: httpToken,
})

/** Creates the preset for a JWT in a header or cookie. `exposeClaims` sets a framework's usual copy of its payload. */
export function createJwtPreset<Host, User>(
  options: JwtLoginOptions<Host, User>,
  adapter: PresetAdapter<Host>,
  exposeClaims?: (host: Host, claims: object | undefined) => void,
): LoginPreset<Host> {
  parseOptions('jwtLogin', optionsSchema, options)
  const { cookie, verify, sign } = options
  const header = options.header?.toLowerCase() ?? (cookie ? undefined : 'authorization')
  const scheme = options.scheme ?? (header === 'authorization' ? 'Bearer' : undefined)

  function readToken({ headers }: IncomingMessage): string | undefined {
    const fromHeader = header && headers[header]?.toString().split(' ').at(-1)
    return fromHeader || (cookie && parseCookie(headers.cookie ?? '')[cookie])
  }

  const preset = createLoginPreset(options, {
    keys: [],
    async read(host): Promise<Partial<Login>> {
      const token = readToken(adapter.getResponse(host).req)
      return { id: (token && (await Promise.try(verify, token).catch(() => undefined))) ?? undefined }
    },
    async write(host, login) {
      const response = adapter.getResponse(host)
      const token = login && (await sign(login.user as User, TOKEN_TTL_SECONDS))
      const claims = login && parseShortLivedToken(token)
      if (token) redactToken(response, token)
      if (cookie) replaceRequestCookies(response.req, (name) => name === cookie, token ? { [cookie]: token } : {})
      if (header && token) response.req.headers[header] = scheme ? `${scheme} ${token}` : token
      else if (header) delete response.req.headers[header]
      adapter.exposeUser(host, login?.user)
      exposeClaims?.(host, claims)
    },
  })
  return { ...preset, loginHeader: header }
}

/** Returns the claims of the result of `sign`. The expiry limits the harm of a token that a handler stores or encodes. */
function parseShortLivedToken(token: unknown): object {
  const claims = decodeClaims(token)
  const ttlSeconds = Math.round(Number(claims?.exp) - Date.now() / 1000)
  if (claims && ttlSeconds <= TOKEN_TTL_SECONDS + 1) return claims
  const received = !claims
    ? 'no signed JWT'
    : Number.isNaN(ttlSeconds)
      ? 'a JWT without exp'
      : `a JWT that expires in ${ttlSeconds} seconds`
  throw new ConfigError(
    'invalid_signed_token',
    `jwtLogin: sign returned ${received}; expected a JWT that expires within ${TOKEN_TTL_SECONDS} seconds. Use its second argument, as in sign: (user, expiresIn) => jwt.sign({ sub: user.id }, secret, { expiresIn }).`,
  )
}

function decodeClaims(token: unknown): { exp?: unknown } | undefined {
  const [, payload = ''] = /^[\w-]+\.([\w-]+)\.[\w-]+$/.exec(String(token)) ?? []
  try {
    return JSON.parse(Buffer.from(payload, 'base64url').toString())
  } catch {
    return undefined
  }
}
