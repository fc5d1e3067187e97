import { ProtocolError, rethrowAs, ValidationError } from '@poppy-kit/protocol'
import {
  checkRequestBinding,
  copyString,
  decodeJwt,
  KEY_BYTES,
  type ProofSigner,
  readProofHeader,
  verifyJwt,
} from '@poppy-kit/protocol/node'
import { LRUCache } from 'lru-cache'
import { getCacheBytes } from '../agents/quotas.ts'
import type { RequestContext } from '../http/request-context.ts'
import { createReplayClaim, type ReplayClaim } from './replay.ts'

/** A verified DPoP proof. */
export interface Proof {
  /** The thumbprint of its key. */
  jkt: string
  /** The pending replay check, to pass to `claimJtis`. */
  replayClaim: ReplayClaim
}

export interface DpopOptions {
  /** The token that the proof comes with, and the key that the token is bound to. */
  token?: { hash: string; jkt: string }
  /** Creates the error, which differs between the token endpoint and a resource server (RFC 9449 §5, §7.1). */
  createError(code: 'invalid_dpop_proof' | 'use_dpop_nonce', description: string): ProtocolError
}

// Importing a key costs more than checking a signature, and all of a key's proofs have the same header.
const signerCache = new LRUCache<string, ProofSigner>({
  maxSize: getCacheBytes(64),
  sizeCalculation: ({ key }, header) => KEY_BYTES + header.length + 2 * (key.kid?.length ?? 0),
})

/**
 * Performs every check of RFC 9449 §4.3 except the replay check. The caller passes `replayClaim` to `claimJtis` for
 * that.
 */
export async function verifyProof(ctx: RequestContext, { token, createError }: DpopOptions): Promise<Proof> {
  const { site } = ctx
  const createProofError = (description: string): ProtocolError => createError('invalid_dpop_proof', description)
  try {
    const text = ctx.getHeader('dpop')
    if (text === undefined) throw new ValidationError('The DPoP header is missing.')
    const jwt = decodeJwt(text, 'The DPoP proof', site.limits)
    const request = { method: ctx.method, urls: site.urls.publicUrls(ctx.path), tokenHash: token?.hash }
    const jtiClaims = checkRequestBinding(jwt, request, site.limits)
    const cachedSigner = signerCache.get(jwt.headerText)
    const { alg, key } = cachedSigner ?? readProofHeader(jwt, site.limits)
    if (token && token.jkt !== key.thumbprint)
      throw new ValidationError("The DPoP proof's key is not the one that the token is bound to.")
    verifyJwt(jwt, alg, [key])
    if (!cachedSigner) signerCache.set(copyString(jwt.headerText), { alg, key })

    const { nonces } = site.hooks
    if (nonces) {
      ctx.response.setHeader('DPoP-Nonce', await nonces.getCurrent())
      if (!(await nonces.isValid(jwt.claims.nonce))) {
        throw createError('use_dpop_nonce', 'Sign the DPoP proof again, with the DPoP-Nonce header as its nonce.')
      }
    }
    return { jkt: key.thumbprint, replayClaim: createReplayClaim(jwt, key.thumbprint, jtiClaims, createProofError) }
  } catch (error) {
    return rethrowAs(createProofError, error)
  }
}

/** Verifies the optional proof at an OAuth endpoint, where an invalid proof gets a 400 (RFC 9449 §5, §10.1). */
export async function verifyProofIfSent(ctx: RequestContext): Promise<Proof | undefined> {
  if (ctx.getHeader('dpop') === undefined) return undefined
  return verifyProof(ctx, { createError: (code, description) => new ProtocolError(400, code, description) })
}
