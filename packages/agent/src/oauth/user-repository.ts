import { parseJsonObject, parseWire, type Version } from '@poppy-kit/protocol'
import type { JWK } from 'jose'
import { z } from 'zod'
import { PoppyError } from '../errors.ts'
import { generatePrivateJwk, generateRandomId } from './keys.ts'

/** Stores User IDs, DPoP keys and refresh tokens. The values are secrets. The default is a `Map<string, string>`. */
export interface AgentStorage {
  /** Returns the value of `key`, or `null` or `undefined` if there is none. */
  get(key: string): string | null | undefined | Promise<string | null | undefined>
  /** Stores `value` under `key`. A returned promise is awaited. */
  set(key: string, value: string): unknown
}

/** A sign-in. The property names are part of the stored format. */
export interface Grant {
  version: Version
  refreshToken: string
  scopes: string[]
  /** The grant is no longer used, and remains stored until the company confirms its revocation. */
  retired?: boolean
}

/** One user at one company. The property names are part of the stored format. */
export interface UserRecord {
  /** Random, so that two companies cannot correlate a user (1.0 §5.1). */
  userId: string
  /** Persisted, because a company may bind a refresh token to it (1.0 §4.4). */
  dpopKey: JWK
  grants: Grant[]
}

const recordSchema = z.object({
  userId: z.string(),
  dpopKey: z.record(z.string(), z.string()),
  grants: z.array(
    z.object({
      version: z.enum(['0.1', '1.0']),
      refreshToken: z.string(),
      scopes: z.array(z.string()),
      retired: z.boolean().optional(),
    }),
  ),
})

/** Runs `work` with exclusive access to the current record. `save` persists its changes. */
export type WithRecord = <T>(callback: (record: UserRecord, save: () => Promise<void>) => Promise<T>) => Promise<T>

/** Serializes access to each record, so that a rotating refresh token is never used twice. */
export class UserRepository {
  readonly #storage: AgentStorage
  readonly #queues = new Map<string, Promise<unknown>>()

  constructor(storage: AgentStorage) {
    this.#storage = storage
  }

  createAccessor(key: string): WithRecord {
    return (callback) => {
      const result = (this.#queues.get(key) ?? Promise.resolve()).then(async () => {
        const record = await this.#loadRecord(key)
        return callback(record, () => this.#saveRecord(key, record))
      })
      const queueTail = result
        .catch(() => {})
        .then(() => {
          if (this.#queues.get(key) === queueTail) this.#queues.delete(key)
        })
      this.#queues.set(key, queueTail)
      return result
    }
  }

  async #loadRecord(key: string): Promise<UserRecord> {
    const stored = await this.#storage.get(key)
    if (stored) return parseRecord(stored)
    const record = { userId: generateRandomId(), dpopKey: await generatePrivateJwk(), grants: [] }
    await this.#saveRecord(key, record)
    return record
  }

  async #saveRecord(key: string, record: UserRecord): Promise<void> {
    await this.#storage.set(key, JSON.stringify(record))
  }
}

function parseRecord(stored: string): UserRecord {
  const label = "The user's stored record"
  try {
    return parseWire(recordSchema, parseJsonObject(stored, label), label)
  } catch (error) {
    throw new PoppyError('invalid_storage', (error as Error).message)
  }
}
