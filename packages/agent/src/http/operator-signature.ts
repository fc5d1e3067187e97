import { component, createSignature } from 'http-message-sig'
import { calculateJwkThumbprint, exportJWK, generateKeyPair, type JWK } from 'jose'
import { serializeDictionary } from 'structured-headers'
import { PoppyError } from '../errors.ts'

/** An operator's Ed25519 key. Implement it yourself to sign in a KMS, or on your server for an agent on a device. */
export interface OperatorKey {
  /** The public key, with its thumbprint (RFC 7638) as `kid`. */
  readonly publicJwk: JWK & { kid: string }
  /** Returns the 64-byte Ed25519 signature of `data`. */
  sign(data: Uint8Array): Promise<Uint8Array>
}

/** The party that runs the agent, and signs its requests with Web Bot Auth (1.0 §5.3). */
export interface Operator {
  /** The HTTPS URL that serves `{ keys: [key.publicJwk] }`. */
  directoryUrl: string
  /** The signing key, which is distinct from the agent's own keys. */
  key: OperatorKey
}

const LABEL = 'op'
const LIFETIME_SECONDS = 60

/** Generates a private Ed25519 JWK. Store it as a secret and load it with {@link importOperatorKey}. */
export async function generateOperatorJwk(): Promise<JWK> {
  return exportJWK((await generateKeyPair('Ed25519', { extractable: true })).privateKey)
}

/** Imports a private Ed25519 JWK. */
export async function importOperatorKey({ kty, crv, x, d }: JWK): Promise<OperatorKey> {
  const privateKey = await crypto.subtle
    .importKey('jwk', { kty, crv, x, d }, 'Ed25519', false, ['sign'])
    .catch((cause) => {
      throw new PoppyError(
        'invalid_key',
        `jwk must be a private Ed25519 JWK; received crv ${crv}${d ? '' : ' without d'}.`,
        { cause },
      )
    })
  return {
    publicJwk: { kty, crv, x, kid: await calculateJwkThumbprint({ kty, crv, x }), use: 'sig' },
    sign: async (data) => new Uint8Array(await crypto.subtle.sign('Ed25519', privateKey, Uint8Array.from(data))),
  }
}

/** Returns the signature headers (RFC 9421) of a request that has `Poppy-Session`. `now` is in epoch milliseconds. */
export async function signAsOperator(
  { directoryUrl, key }: Operator,
  { method, url, headers }: { method: string; url: URL; headers: Record<string, string> },
  now: number,
): Promise<Record<string, string>> {
  const signatureAgent = serializeDictionary({ [LABEL]: new URL(directoryUrl).href })
  const credentials = Object.entries(headers)
    .map(([name, value]) => ({ name: name.toLowerCase(), value }))
    .filter(({ name }) => name === 'poppy-session' || name === 'authorization')
  const fields = [{ name: 'signature-agent', value: signatureAgent }, ...credentials]
  const created = Math.floor(now / 1000)
  const { signature, signatureInput } = await createSignature(
    { kind: 'request', method, targetUri: url.origin + url.pathname + url.search, fields },
    {
      label: LABEL,
      components: [
        ...['@method', '@authority', '@path', '@query'],
        component('signature-agent', { key: LABEL }),
        ...credentials.map(({ name }) => name),
      ],
      parameters: {
        created,
        expires: created + LIFETIME_SECONDS,
        keyid: key.publicJwk.kid,
        alg: 'ed25519',
        tag: 'web-bot-auth',
      },
      signer: { algorithm: 'ed25519', sign: (data) => key.sign(data) },
    },
  )
  return { 'signature-agent': signatureAgent, 'signature-input': signatureInput, signature }
}
