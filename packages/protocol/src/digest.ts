import { hash, randomFillSync } from 'node:crypto'

/** Unpadded base64url SHA-256, as in `ath`, PKCE and key thumbprints. */
export function sha256(text: string): string {
  return hash('sha256', text, 'base64url')
}

/** Derives a 132-bit id from a list of strings. The JSON encoding makes the boundaries between `parts` unambiguous. */
export function deriveId(...parts: string[]): string {
  return sha256(JSON.stringify(parts)).slice(0, 22)
}

const pool = Buffer.alloc(4096)
let poolOffset = pool.length

/**
 * Returns `bytes` random bytes as base64url. They come from a pool, because the CSPRNG's per-call overhead dominates.
 */
export function randomId(bytes = 16): string {
  if (poolOffset + bytes > pool.length) {
    randomFillSync(pool)
    poolOffset = 0
  }
  poolOffset += bytes
  return pool.toString('base64url', poolOffset - bytes, poolOffset)
}
