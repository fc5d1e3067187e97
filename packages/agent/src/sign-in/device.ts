import { DEVICE_CODE_GRANT, isSameOrSubdomain } from '@poppy-kit/protocol'
import { z } from 'zod'
import { createInvalidResponseError, hasCode, isTransientError, PoppyError, RefusalError } from '../errors.ts'
import { isOnWebsite } from '../http/addresses.ts'
import { optional, parseResponse } from '../http/response-parsing.ts'
import { Secret } from '../secret.ts'
import type { SessionContext } from '../session-context.ts'
import type { CallOptions } from '../time.ts'
import { beginSignIn, type SignInOptions, type SignInResult } from './attempt.ts'

/** A pending device sign-in. */
export interface DeviceSignIn {
  /** The URL for the user to open on any device. Display the company's name and domain next to it. */
  readonly url: string
  /** The code for the user to enter, or to compare with the one on the page. */
  readonly userCode: string
  /** When the code expires. */
  readonly expiresAt: Date
  /** Polls until the user approves or denies the sign-in, or the code expires. */
  finish(options?: CallOptions): Promise<SignInResult>
}

/** A parsed device authorization response (RFC 8628 §3.2). */
export interface DeviceAuthorization {
  /** The code with which the agent polls the token endpoint. */
  deviceCode: Secret
  /** The code to display to the user. */
  userCode: string
  /** The page on which the user enters `userCode`. */
  verificationUri: string
  /** A verification URL that includes `userCode`. */
  verificationUriComplete?: string
  /** The lifetime of both codes. */
  expiresInSeconds: number
  /** The polling interval: at least 1, and 5 by default. */
  intervalSeconds: number
}

const DEFAULT_INTERVAL_SECONDS = 5
const SLOW_DOWN_SECONDS = 5

const deviceSchema = z.object({
  device_code: z.string().min(1),
  user_code: z.string().min(1),
  verification_uri: z.string(),
  verification_uri_complete: optional(z.string()),
  expires_in: z.number().positive(),
  interval: optional(z.number()),
})

/** Parses a device authorization response (RFC 8628 §3.2). */
export function parseDeviceAuthorization(value: unknown): DeviceAuthorization {
  const fields = parseResponse(deviceSchema, value, 'The device authorization response')
  return {
    deviceCode: new Secret(fields.device_code),
    userCode: fields.user_code,
    verificationUri: fields.verification_uri,
    verificationUriComplete: fields.verification_uri_complete,
    expiresInSeconds: fields.expires_in,
    intervalSeconds: Math.max(1, fields.interval ?? DEFAULT_INTERVAL_SECONDS),
  }
}

export async function startDeviceSignIn(context: SessionContext, options: SignInOptions): Promise<DeviceSignIn> {
  const { company, transport, oauth } = context
  const { clock } = transport
  const attempt = beginSignIn(context, 'device', options)
  const device = parseDeviceAuthorization(
    await oauth.post(attempt.offer.endpoint, { scope: attempt.scope }, { signal: options.signal }),
  )
  const link = transport.validateUrl(device.verificationUriComplete ?? device.verificationUri)
  // 1.0 §4.3: a URL on any other host could be another company's page, where the user would authorize an attacker.
  if (!isOnWebsite(link, company) && !isSameOrSubdomain(link.hostname, new URL(company.id).hostname)) {
    throw createInvalidResponseError(
      `The verification URI's host is ${link.host}; expected the domain of the company or its issuer.`,
    )
  }
  const deadline = clock.now() + device.expiresInSeconds * 1000
  const grant = { grant_type: DEVICE_CODE_GRANT, device_code: device.deviceCode }
  let interval = device.intervalSeconds

  async function finish({ signal }: CallOptions = {}): Promise<SignInResult> {
    let delaySeconds = interval
    while (clock.now() + delaySeconds * 1000 < deadline) {
      await clock.sleep(delaySeconds * 1000, signal)
      try {
        return await attempt.redeemGrant(grant, signal)
      } catch (error) {
        const responseError = error instanceof RefusalError ? error : undefined
        if (isTransientError(error) || hasCode(error, 'slow_down')) interval += SLOW_DOWN_SECONDS
        else if (!hasCode(error, 'authorization_pending', 'rate_limited')) throw error
        delaySeconds = Math.max(interval, responseError?.retryAfterSeconds ?? 0)
      }
    }
    throw new PoppyError('expired_token', 'The code expired before the user approved it.')
  }

  return { url: link.href, userCode: device.userCode, expiresAt: new Date(deadline), finish }
}
