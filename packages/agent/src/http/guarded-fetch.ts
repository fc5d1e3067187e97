import { createGuardedDispatcher, ForbiddenAddressError } from '@poppy-kit/protocol/node'
import { PoppyError } from '../errors.ts'
import { type Allow, isAddressAllowed } from './addresses.ts'
import type { Fetch } from './transport.ts'

const CONNECT_TIMEOUT_MS = 10_000

/**
 * Returns a `fetch` that checks each resolved address at connect time, so DNS cannot direct it to a private network.
 */
export function guardedFetch(allow: Allow = {}): Fetch {
  const dispatcher = createGuardedDispatcher({
    isAddressAllowed: (kind) => isAddressAllowed(kind, allow),
    timeoutMs: CONNECT_TIMEOUT_MS,
  })
  return (url, init) =>
    fetch(url, { ...init, dispatcher: dispatcher as unknown as RequestInit['dispatcher'] }).catch((error: Error) => {
      throw error.cause instanceof ForbiddenAddressError
        ? new PoppyError('private_address', error.cause.message)
        : error
    })
}
