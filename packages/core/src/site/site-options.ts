import { VERSIONS, type Version } from '@poppy-kit/protocol'
import { z } from 'zod'
import { type AgentOptions, agentOptionsSchema } from '../agents/options.ts'
import type { Awaitable } from '../http/handler.ts'
import { type PageOptions, pageOptionsSchema } from '../pages/options.ts'
import type { Store } from '../store/store.ts'
import { type Limits, limitsSchema } from './limits.ts'
import { functionSchema, parseOptions } from './options.ts'
import type { ScopeDeclaration } from './scopes.ts'
import type { UrlOptions } from './urls.ts'

/** The hooks that connect the kit to the site's own login. `Host` is Express's `req` or Koa's `ctx`. */
export interface LoginHooks<Host = unknown> {
  /** Returns the account id of the site's own login, if the request has one. */
  currentAccount?(host: Host): Awaitable<string | number | null | undefined>
  /**
   * Makes this request appear logged in as `account`, or logged out for `undefined`. Return `false` if the account is
   * deleted or banned: the agent is then rejected and its grant revoked.
   */
  actAs?(host: Host, account: string | undefined): unknown
  /**
   * The session keys that hold the login. Neither they nor the keys that `actAs` writes are persisted for an agent's
   * browser.
   */
  loginKeys?: readonly string[]
  /** The request header that holds the login. If set, `actAs` also clears the login of an agent request with no cookie. */
  loginHeader?: string
  /** Returns the display name of the logged-in account for the consent page. The option of `signIn` takes precedence. */
  accountName?(host: Host, account: string): Awaitable<string | null | undefined>
  /**
   * Checks an account where there is no request for `actAs`: each time that a queued turn or staff uses it. Return
   * `false` if it is deleted or banned.
   */
  isAccountActive?(account: string): Awaitable<boolean | undefined>
}

/** The options of `createSite`. */
export interface SiteOptions<Host = unknown, Middleware = unknown> extends UrlOptions, LoginHooks<Host> {
  /** The company's name, as agents show it to their users. */
  name: string
  /**
   * Whether the site runs in local development. Defaults to `true` if `origin` is loopback and `NODE_ENV` is not
   * `production`.
   */
  development?: boolean
  /** Defaults to `poppy:read` and `poppy:write`. */
  scopes?: Record<string, ScopeDeclaration>
  /** Defaults to this process's memory, which `signIn`, `operations` and `conversations` do not accept. */
  store?: Store
  /** The first is served at `/.well-known/poppy.json`. Defaults to `['0.1', '1.0']`. */
  versions?: readonly Version[]
  /** Where guards send requests that are not an agent's: usually the site's own login check. */
  otherwise?: Middleware
  /** The agent allow, block and vetted lists. By default every agent is allowed. */
  agents?: AgentOptions
  /** Overrides of the default limits. */
  limits?: Partial<Limits>
  /** The appearance and language of the kit's pages. */
  pages?: PageOptions<Host>
}

/** {@link SiteOptions} after validation, with the defaults applied. */
export interface CheckedSiteOptions extends SiteOptions {
  versions: readonly Version[]
  agents: AgentOptions
  limits: Limits
  pages: PageOptions
}

const text = z.string().trim().min(1)

const scopeSchema = z.union(
  [
    text,
    z.strictObject({
      description: text,
      changes: z.enum(['none', 'reversible', 'irreversible']),
      personalData: z.boolean(),
    }),
  ],
  'expected a description, or { description, changes, personalData }',
)

const siteSchema = z.strictObject({
  name: text,
  origin: text,
  development: z.boolean().optional(),
  otherOrigins: z.array(text).optional(),
  domains: z.array(text).optional(),
  issuer: text.optional(),
  basePath: z.string().optional(),
  proxyPrefix: z.string().optional(),
  scopes: z.record(z.string(), scopeSchema).optional(),
  store: z
    .custom<Store>(
      (store) => typeof Object(store).admit === 'function',
      'expected fileStore(), redisStore() or memoryStore()',
    )
    .optional(),
  versions: z
    .array(z.enum(VERSIONS))
    .min(1)
    .default([...VERSIONS])
    .transform((versions) => [...new Set(versions)]),
  currentAccount: functionSchema<LoginHooks['currentAccount']>().optional(),
  actAs: functionSchema<LoginHooks['actAs']>().optional(),
  loginKeys: z.array(text).optional(),
  loginHeader: text.optional(),
  accountName: functionSchema<LoginHooks['accountName']>().optional(),
  isAccountActive: functionSchema<LoginHooks['isAccountActive']>().optional(),
  otherwise: functionSchema().optional(),
  agents: agentOptionsSchema,
  limits: limitsSchema,
  pages: pageOptionsSchema,
})

export function checkSiteOptions(options: unknown): CheckedSiteOptions {
  return parseOptions('createSite', siteSchema, options)
}
