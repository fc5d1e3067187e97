import { readFile } from 'node:fs/promises'
import { type Identity, importSigningKey, type SigningKey } from '@poppy-kit/agent'
import { parseJsonObject, parseWire } from '@poppy-kit/protocol'
import type { JWK } from 'jose'
import { z } from 'zod'

/** The private file that `poppy keygen` writes. */
export interface IdentityFile {
  /** The URL of the agent's client metadata. */
  client_id: string
  /** The URL of the published callback page. */
  redirect_uri?: string
  /** The agent's private signing key. */
  private_key: JWK
  /** A second private key, with which `poppy check` tests support for PS384. */
  ps384_private_key?: JWK
}

const fileSchema = z.object({
  client_id: z.url(),
  redirect_uri: z.url().optional(),
  private_key: z.looseObject({}),
  ps384_private_key: z.looseObject({}).optional(),
})

/** Reads the `--identity` file. Errors never include its contents, because it has a private key. */
export async function readIdentity(path: string): Promise<Identity & { ps384Key?: SigningKey }> {
  const text = new TextDecoder().decode(await readFile(path))
  const stored = parseWire(fileSchema, parseJsonObject(text, path), path)
  const key = await importSigningKey(stored.private_key)
  const ps384Key = stored.ps384_private_key && (await importSigningKey(stored.ps384_private_key))
  return { ps384Key, clientId: stored.client_id, redirectUri: stored.redirect_uri, key }
}
