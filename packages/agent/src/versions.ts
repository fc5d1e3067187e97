import type { Version } from '@poppy-kit/protocol'

/** The version differences that concern only the client. The shared ones are in `VERSION_PROFILES`. */
export interface ClientProfile {
  /**
   * Whether an API or tool proposes an operation with an error, and the approval is sent by repeating the call.
   * Otherwise the proposal is a success response, and is confirmed at the operations endpoint.
   */
  readonly approvesByResending: boolean
  /** Whether a website action can propose an operation with the `Poppy-Operation` header. */
  readonly hasWebsiteOperations: boolean
  /** Whether `poppy.json` lists each service's `resource`. Otherwise the service publishes it (1.0 §4.5). */
  readonly listsResourceInEntry: boolean
  /** Whether authorization requests are pushed (RFC 9126) even if the issuer does not require it. */
  readonly prefersPushedAuthorization: boolean
  /** Whether a sign-in requests `offline_access` from an issuer that lists it. */
  readonly hasOfflineScope: boolean
}

export const CLIENT_PROFILES: Readonly<Record<Version, ClientProfile>> = {
  '0.1': {
    approvesByResending: false,
    hasWebsiteOperations: false,
    listsResourceInEntry: true,
    prefersPushedAuthorization: false,
    hasOfflineScope: false,
  },
  '1.0': {
    approvesByResending: true,
    hasWebsiteOperations: true,
    listsResourceInEntry: false,
    prefersPushedAuthorization: true,
    hasOfflineScope: true,
  },
}
