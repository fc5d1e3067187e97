import { type Awaitable, functionSchema, type SiteContext } from '@poppy-kit/core'
import { BROWSER_SCOPE, ConfigError } from '@poppy-kit/protocol'
import { z } from 'zod'
import type { AgentDisplayInfo } from '../options.ts'

/** The submitted values by field name. Each is a non-empty string. */
export type Credentials = Readonly<Record<string, string>>

/** The agent and the requested scopes of a mediated sign-in attempt. */
export interface MediatedAttempt {
  /** The agent that sent the credentials. */
  agent: AgentDisplayInfo
  /** Whether the company has allowed, vetted or registered the agent. */
  vetted: boolean
  /** The scopes that the agent is granted if the attempt succeeds. */
  scopes: readonly string[]
  /** The agent's network address, which is not the user's. */
  ip: string
}

/** Sign-in with credentials that the user gave to the agent. There is no consent page. */
export interface MediatedOptions {
  /** The credentials that the agent collects from the user. It must never show or log a `secret` value. */
  fields: readonly { name: string; label: string; secret: boolean }[]
  /** The scopes that this method can grant. Include `poppy:browser-sign-in` to let the agent's browser use them. */
  scopes: readonly string[]
  /** Returns the account id for valid credentials, and `undefined`, `null` or `false` for invalid ones. */
  check(credentials: Credentials, attempt: MediatedAttempt): Awaitable<string | number | null | undefined | false>
  /** Returns the key under which failed attempts are counted. Defaults to the value of the only non-secret field. */
  accountKey?(credentials: Credentials): Awaitable<string>
  /** Sends the user a one-time code, and returns a hint of its destination, such as `E-mail to a***@example.com`. */
  sendCode?(attempt: MediatedAttempt & { account: string; code: string }): Awaitable<string>
  /** Return `false` to skip the one-time code. An agent that the user disconnected always needs a code. */
  needsCode?(attempt: MediatedAttempt & { account: string }): Awaitable<boolean>
  /** Replaces the built-in code verification, for a site that has its own second factor. */
  checkCode?(answer: { account: string; code: string }): Awaitable<boolean>
}

export interface MediatedSettings extends MediatedOptions {
  /** Declared scopes only. */
  scopes: string[]
  /** Whether the `scopes` option includes the browser scope. */
  hasBrowserScope: boolean
  accountKey(credentials: Credentials): Awaitable<string>
}

/** In 1.0 the fields are sent in the same form as these parameters (Mediated Sign-In §2). */
const RESERVED_NAME = /^(grant_type|scope|resource|client_(id|secret|assertion(_type)?)|sign_in_id|one_time_code)$/

const fieldSchema = z.strictObject({
  name: z.string().regex(/^[a-z][\w-]{0,63}$/i, 'expected a letter, then letters, digits, "_" or "-"'),
  label: z.string().trim().min(1),
  secret: z.boolean(),
})

export const mediatedSchema: z.ZodType<MediatedOptions> = z.strictObject({
  fields: z.array(fieldSchema).min(1),
  scopes: z.array(z.string()).refine((names) => names.some((name) => name !== BROWSER_SCOPE), 'expected a scope'),
  check: functionSchema<MediatedOptions['check']>(),
  accountKey: functionSchema<MediatedOptions['accountKey']>().optional(),
  sendCode: functionSchema<MediatedOptions['sendCode']>().optional(),
  needsCode: functionSchema<MediatedOptions['needsCode']>().optional(),
  checkCode: functionSchema<MediatedOptions['checkCode']>().optional(),
})

export function resolveMediatedOptions(site: SiteContext, options: MediatedOptions): MediatedSettings {
  const names = options.fields.map(({ name }) => name)
  const invalidName = names.find((name, index) => RESERVED_NAME.test(name) || names.indexOf(name) < index)
  if (invalidName) {
    throw new ConfigError(
      'invalid_field_name',
      `mediated.fields has the name "${invalidName}"; expected unique names that are not OAuth parameters. Rename the field.`,
    )
  }
  if ((options.needsCode || options.checkCode) && !options.sendCode) {
    throw new ConfigError(
      'send_code_required',
      'mediated.needsCode and mediated.checkCode require mediated.sendCode, which is not set. Add it.',
    )
  }
  return {
    ...options,
    scopes: site.scopes.require(options.scopes.filter((name) => name !== BROWSER_SCOPE)),
    hasBrowserScope: options.scopes.includes(BROWSER_SCOPE),
    accountKey: options.accountKey ?? createDefaultAccountKey(options),
  }
}

/**
 * Requires exactly one non-secret field. With several, a combined key would allow unlimited guesses by varying one
 * field, and an arbitrary single field might be shared between accounts.
 */
function createDefaultAccountKey({ fields }: MediatedOptions): MediatedSettings['accountKey'] {
  const [field, ...otherFields] = fields.filter(({ secret }) => !secret)
  if (field && otherFields.length === 0) return (credentials) => credentials[field.name] ?? ''
  throw new ConfigError(
    'account_key_required',
    `mediated.fields has ${fields.filter(({ secret }) => !secret).length} non-secret fields; expected exactly 1 to count failed attempts by. Pass mediated.accountKey.`,
  )
}
