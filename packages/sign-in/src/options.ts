import {
  type Awaitable,
  functionSchema,
  parseOptions,
  positiveInteger,
  type SignInMethod,
  type SiteContext,
} from '@poppy-kit/core'
import { ConfigError } from '@poppy-kit/protocol'
import { z } from 'zod'
import type { LoginMethod } from './login.ts'
import {
  type MediatedOptions,
  type MediatedSettings,
  mediatedSchema,
  resolveMediatedOptions,
} from './mediated/options.ts'

/** An agent as pages display it. Its name and logo are self-asserted, so always show `domain` beside them. */
export interface AgentDisplayInfo {
  /** The agent's `client_id`. */
  id: string
  /** The self-asserted `client_name`. */
  name: string
  /** The host of the `client_id` URL. */
  domain: string
  /** The `src` for an `<iframe sandbox width="48" height="48">` that shows its logo. */
  logoFrame?: string
}

/** The argument of `scopesFor`. */
export interface ScopeQuestion {
  /** The agent that requests the sign-in. */
  agent: AgentDisplayInfo
  /** Whether the company has allowed, vetted or registered the agent. */
  vetted: boolean
  /** The sign-in method that the agent uses. */
  method: SignInMethod
  /** The scopes that `method` can grant. */
  offered: readonly string[]
}

/** The timeouts and rate limits of `signIn`. */
export interface SignInLimits {
  /** The time that the user has to log in and decide. Also the lifetime of a device code and a one-time code. */
  decisionSeconds: number
  /** The lifetime of a pushed request's `request_uri`. */
  pushedSeconds: number
  /** The minimum polling interval in Device sign-in. */
  pollSeconds: number
  /** Incorrect user codes per account within `decisionSeconds`. The limit per network address is 20 times this. */
  deviceGuesses: number
  /** Sign-ins started without client authentication, per network address. */
  anonymousSignInsPerMinute: number
  /** Device, pushed and mediated requests, per registrable domain. Vetted agents are exempt. */
  agentSignInsPerMinute: number
  /** The window for `mediatedAccountFailures`, `mediatedAgentFailures` and `codesPerAccount`. */
  mediatedWindowSeconds: number
  /**
   * Failed attempts per account and agent. The limit for all agents together, and for one 0.1 user, is 4 times this.
   */
  mediatedAccountFailures: number
  /** Failed attempts per registrable domain and per network address. A vetted agent's limit is 100 times this. */
  mediatedAgentFailures: number
  /** The minimum response time for incorrect credentials. Keep it above the duration of `check`. */
  mediatedFailureMs: number
  /** One-time codes sent per account within `mediatedWindowSeconds`. */
  codesPerAccount: number
  /** Attempts per one-time code. */
  codeGuesses: number
}

/** The options of `signIn`. `Host` is Express's `req` or Koa's `ctx`. */
export interface SignInOptions<Host = unknown> {
  /** The site's login page: a path, an HTTPS URL, or a function that builds one from the path to return to. */
  loginUrl?: string | ((returnTo: string, agent: AgentDisplayInfo | undefined) => string)
  /** The page at which a logged-in user changes account, in the same form as `loginUrl`, which is the default. */
  switchAccountUrl?: SignInOptions['loginUrl']
  /** A custom login method, such as `oidcLogin()`, that replaces `loginUrl` and `currentAccount`. */
  login?: LoginMethod
  /** The screen of a single-page app that passes its login to the kit's pages, or renders consent from the JSON API. */
  consentUrl?: string
  /** Returns the account's display name, such as its e-mail address. Defaults to the account id. */
  accountName?(host: Host, account: string): Awaitable<string | null | undefined>
  /** Direct sign-in: the authorization code flow. `par` sets whether pushed authorization requests are required. */
  direct?: boolean | { scopes?: readonly string[]; par?: 'optional' | 'required' }
  /** Device sign-in: the device authorization flow. `scopes` defaults to all scopes that are not irreversible. */
  device?: boolean | { scopes?: readonly string[] }
  /** Mediated sign-in, with credentials that the user gave to the agent. Disabled by default. */
  mediated?: MediatedOptions | false
  /** Returns the scopes that an agent may be granted. An empty list denies it this sign-in method. */
  scopesFor?(question: ScopeQuestion): Awaitable<readonly string[]>
  /** Overrides of the default limits. */
  limits?: Partial<SignInLimits>
}

export interface SignInSettings extends Omit<SignInOptions, 'direct' | 'device' | 'mediated'> {
  direct: { scopes: string[]; par: 'optional' | 'required' } | null
  device: { scopes: string[] } | null
  mediated: MediatedSettings | null
  limits: SignInLimits
}

const scopeListSchema = z.array(z.string()).min(1).optional()

/** A sign-in method is enabled unless its option is `false`. */
function createMethodSchema<T>(schema: z.ZodType<T>): z.ZodType<T | null> {
  return z
    .preprocess((value) => (value === true ? {} : value === false ? null : value), schema.nullable())
    .prefault(true)
}

const loginUrlSchema = z
  .union(
    [z.string(), functionSchema<Exclude<SignInOptions['loginUrl'], string>>()],
    'expected a path, a URL or a function',
  )
  .optional()

const optionsSchema = z.strictObject({
  loginUrl: loginUrlSchema,
  switchAccountUrl: loginUrlSchema,
  login: functionSchema<LoginMethod>().optional(),
  consentUrl: z.string().optional(),
  accountName: functionSchema<SignInOptions['accountName']>().optional(),
  direct: createMethodSchema(
    z.strictObject({ scopes: scopeListSchema, par: z.enum(['optional', 'required']).default('optional') }),
  ),
  device: createMethodSchema(z.strictObject({ scopes: scopeListSchema })),
  mediated: z.preprocess((value) => (value === false ? undefined : value), mediatedSchema.optional()),
  scopesFor: functionSchema<SignInOptions['scopesFor']>().optional(),
  limits: z
    .strictObject({
      decisionSeconds: positiveInteger(600),
      pushedSeconds: positiveInteger(600),
      pollSeconds: positiveInteger(5),
      deviceGuesses: positiveInteger(5),
      anonymousSignInsPerMinute: positiveInteger(120),
      agentSignInsPerMinute: positiveInteger(6000),
      mediatedWindowSeconds: positiveInteger(3600),
      mediatedAccountFailures: positiveInteger(5),
      mediatedAgentFailures: positiveInteger(1000),
      mediatedFailureMs: positiveInteger(1000),
      codesPerAccount: positiveInteger(5),
      codeGuesses: positiveInteger(5),
    })
    .prefault({}),
})

export function resolveSignInOptions(site: SiteContext, input: SignInOptions): SignInSettings {
  const { direct, device: deviceOptions, mediated, ...options } = parseOptions('signIn', optionsSchema, input)
  // Device codes can be phished (RFC 8628 §5.4), so irreversible scopes are excluded by default.
  const reversibleScopes = site.scopes.names.filter(
    (name) => site.scopes.declared.get(name)?.hint?.changes !== 'irreversible',
  )
  const deviceScopes = deviceOptions ? site.scopes.require(deviceOptions.scopes ?? reversibleScopes) : []
  const device = deviceScopes.length > 0 ? { scopes: deviceScopes } : null
  if (!direct && !device && !mediated) {
    throw new ConfigError(
      'no_sign_in_type',
      'signIn() has direct, device and mediated all disabled. Enable one, set device.scopes if every scope is irreversible, or remove signIn().',
    )
  }
  if (!direct && !device && !mediated?.sendCode) {
    throw new ConfigError(
      'send_code_required',
      'mediated.sendCode is required when direct and device are disabled, because a user could not reconnect a disconnected agent. Add it, or enable direct or device.',
    )
  }
  for (const name of ['loginUrl', 'switchAccountUrl', 'consentUrl'] as const) {
    if (typeof options[name] === 'string') site.urls.resolve(name, options[name])
  }
  return {
    ...options,
    direct: direct && { ...direct, scopes: site.scopes.require(direct.scopes ?? site.scopes.names) },
    device,
    mediated: mediated ? resolveMediatedOptions(site, mediated) : null,
  }
}
