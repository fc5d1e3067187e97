import type { AuthContext, RequestContext } from '@poppy-kit/core'
import { sanitizeLine, ValidationError } from '@poppy-kit/protocol'
import { isSignatureError, type UntrustedSignatureCandidate, verifySignature } from 'http-message-sig'
import { type InnerList, type Item, ParseError, parseDictionary, parseItem } from 'structured-headers'
import { type Directory, type DirectoryCache, parseDirectoryUrl } from './directories.ts'
import { ALGORITHMS, type DirectoryKey } from './keys.ts'

/** The result of checking a request's operator signature. Only `verified` identifies an operator. */
export interface OperatorSignature {
  /** `absent`: there is no signature. `invalid`: a check failed. `unverified`: no key could be obtained. */
  readonly status: 'absent' | 'verified' | 'invalid' | 'unverified'
  /** If `verified`, the URL of the key directory that publishes the signing key, without its query. */
  readonly operator?: string
  /** If `invalid` or `unverified`, the cause, for logs. */
  readonly reason?: string
}

export const ABSENT: OperatorSignature = Object.freeze({ status: 'absent' })

const MAX_SIGNATURES = 4
const MAX_LIFETIME_SECONDS = 86_400
/** The thumbprints of the keys in the Web Bot Auth test vectors, whose private keys are public (§6.8). */
const PUBLISHED_KEYS = ['poqkLGiymh_W0uP6PZFw-dvez3QJT5SolqXBCW38r0U', 'oD0HwocPBSfpNy5W3bpJeyFGY_IQ_YpqxSjQ3Yd-CLA']
/** The thumbprint of the key in the kit's own test vector. */
const DEVELOPMENT_KEY = 'drcjPMqG_CahqjwU1HAY8bHnFwJGhOO_pySCsDbmLAM'

class KeyUnavailableError extends Error {}

/** Returns the first signature that verifies, or else the first failure. */
export async function verifyOperatorSignatures(
  ctx: RequestContext,
  auth: AuthContext,
  directories: DirectoryCache,
): Promise<OperatorSignature> {
  let inputs: [string, Item | InnerList][]
  try {
    inputs = [...parseDictionary(ctx.getHeader('signature-input') ?? '')]
  } catch (error) {
    return toFailure(error)
  }
  const tagged = inputs.filter(([, [, parameters]]) => parameters.get('tag') === 'web-bot-auth')
  let firstFailure: OperatorSignature | undefined
  for (const [label] of tagged.slice(0, MAX_SIGNATURES)) {
    const result = await verifyLabel(ctx, auth, directories, label).catch(toFailure)
    if (result.status === 'verified') return result
    firstFailure ??= result
  }
  return firstFailure ?? ABSENT
}

async function verifyLabel(
  ctx: RequestContext,
  { agentStatus }: AuthContext,
  directories: DirectoryCache,
  label: string,
): Promise<OperatorSignature> {
  const { urls, limits } = ctx.site
  // The library rejects a message with any non-ASCII header, even one that the signature does not cover.
  const fields = Object.entries(ctx.headers).flatMap(([name, value]) =>
    typeof value === 'string' && !name.startsWith(':') && /^[\t -~]*$/.test(value) ? [{ name, value }] : [],
  )
  const policy = {
    algorithms: ALGORITHMS,
    requiredComponents: ['poppy-session', 'authorization'].filter((name) => ctx.getHeader(name) !== undefined),
    requiredParameters: ['created', 'expires', 'keyid'],
    clockSkew: limits.clockSkewSeconds,
  }

  /** The library calls this after it has checked `policy`, so an invalid signature causes no fetch. */
  async function resolveVerifier(candidate: UntrustedSignatureCandidate): Promise<DirectoryKey & Directory> {
    const { created = 0, expires = 0, keyid = '' } = candidate.parameters
    if (!candidate.components.some(({ name }) => name === '@authority' || name === '@target-uri'))
      throw new ValidationError('The signature must cover @authority or @target-uri.')
    if (expires - created > MAX_LIFETIME_SECONDS)
      throw new ValidationError(
        `expires is ${expires - created} s after created; the maximum is ${MAX_LIFETIME_SECONDS}.`,
      )
    if (PUBLISHED_KEYS.includes(keyid) || (keyid === DEVELOPMENT_KEY && !urls.local))
      throw new ValidationError('keyid names a test key whose private key is published.')
    const directory = getCoveredDirectory(ctx, candidate)
    const key = await directories.findKey(ctx, directory, keyid, agentStatus)
    if (!key)
      throw new KeyUnavailableError('The key directory is not allowed, is unavailable, or has no key for keyid.')
    return { ...key, ...directory }
  }

  // The origin comes from configuration, so a signature made for another site fails whatever `Host` says.
  let failure: unknown
  for (const targetUri of urls.publicUrls(ctx.path + (ctx.query && `?${ctx.query}`))) {
    try {
      const request = { kind: 'request', method: ctx.method, targetUri, fields } as const
      const { verifier } = await verifySignature(request, { label, policy, resolveVerifier })
      return { status: 'verified', operator: verifier.operator }
    } catch (error) {
      failure = error
      if (!isSignatureError(error) || error.code !== 'VerificationFailed') break
    }
  }
  throw failure
}

/** Finds the `Signature-Agent` member by the covered `key`, because a proxy may change the label (Web Bot Auth §6.6.1). */
function getCoveredDirectory(ctx: RequestContext, { components, label }: UntrustedSignatureCandidate): Directory {
  const header = ctx.getHeader('signature-agent')
  if (header === undefined) throw new KeyUnavailableError('The request has no Signature-Agent header.')
  const covered = components.find(({ name }) => name === 'signature-agent')
  if (!covered) throw new ValidationError('The signature must cover signature-agent.')
  // The older form of the header is one String.
  const [value, parameters] = header.startsWith('"')
    ? parseItem(header)
    : (parseDictionary(header).get(String(covered.parameters.key ?? label)) ?? [])
  if (parameters?.size) throw new KeyUnavailableError('The Signature-Agent member has parameters, so it is ignored.')
  const directory = typeof value === 'string' && parseDirectoryUrl(value, ctx.site.urls.local)
  if (!directory) throw new ValidationError('The covered Signature-Agent member must be an HTTPS URL.')
  return directory
}

function toFailure(thrown: unknown): OperatorSignature {
  const error = isSignatureError(thrown) && thrown.code === 'ResolverFailed' ? thrown.cause : thrown
  if (error instanceof KeyUnavailableError) return { status: 'unverified', reason: error.message }
  if (isSignatureError(error) || error instanceof ValidationError || error instanceof ParseError)
    return { status: 'invalid', reason: sanitizeLine(error.message, 200) }
  throw error
}
