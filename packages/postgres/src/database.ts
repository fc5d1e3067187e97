import { ConfigError } from '@poppy-kit/protocol'
import type { DatabaseError, Pool, QueryConfig } from 'pg'
import { createMigration, createVersionQuery, SCHEMA_VERSION } from './schema.ts'

/** After this, the pool discards the connection, which may be to a server that no longer exists. */
const QUERY_TIMEOUT_MS = 10_000

/** SQLSTATE classes for invalid credentials, an unknown database, and a missing privilege or a name conflict. */
const CONFIGURATION_STATE = /^(28|3D|42)/

// The application may have replaced pg's global type parsers.
const TEXT_TYPES = { getTypeParser: () => (text: string) => text }

/**
 * Calls the store's SQL functions. Each call is one statement and keeps no session state, so it works through PgBouncer
 * in transaction mode.
 */
export class Database {
  readonly #pool: Pool
  readonly #schema: string
  #preparation: Promise<void> | undefined

  constructor(pool: Pool, schema: string) {
    this.#pool = pool
    this.#schema = `"${schema}"`
  }

  /** Validates the server and creates the tables, once. After a failure the next call tries again. */
  prepare(): Promise<void> {
    this.#preparation ??= this.#validateAndMigrate().catch((error) => {
      this.#preparation = undefined
      throw toStoreError(error, this.#schema)
    })
    return this.#preparation
  }

  /** Calls a function of schema.ts. Arguments and the result are JSON. */
  async call<Result>(name: string, ...args: unknown[]): Promise<Result> {
    await this.prepare()
    const parameters = args.map((_, index) => `$${index + 1}`).join()
    try {
      return await this.#query(
        `SELECT ${this.#schema}.${name}(${parameters})`,
        args.map((arg) => JSON.stringify(arg)),
      )
    } catch (error) {
      throw toStoreError(error as Error)
    }
  }

  async #query<Result>(text: string, values: string[] = []): Promise<Result> {
    const query = { text, values, rowMode: 'array', types: TEXT_TYPES, query_timeout: QUERY_TIMEOUT_MS }
    const { rows } = await this.#pool.query(query as QueryConfig)
    return JSON.parse(rows?.[0][0] || 'null')
  }

  async #validateAndMigrate(): Promise<void> {
    const [version, isolation, encoding, isReplica] = await this.#query<[number | null, string, string, boolean]>(
      `SELECT json_build_array((${createVersionQuery(this.#schema)}), current_setting('transaction_isolation'),
        current_setting('server_encoding'), pg_is_in_recovery())`,
    )
    // Not a configuration error: a failover promotes the replica, and the next call tries again.
    if (isReplica) throw new Error('the server is a replica, whose reads could miss a revocation; expected the primary')
    // A stricter level reads from a snapshot that was taken before the batch acquired its locks.
    if (isolation !== 'read committed' || encoding !== 'UTF8') {
      throw new ConfigError(
        'postgres_misconfigured',
        `postgresStore: expected transaction_isolation 'read committed' and server_encoding 'UTF8'; received '${isolation}' and '${encoding}'. Give the store its own pool, role or database with those settings.`,
      )
    }
    if (version === null) await this.#query(createMigration(this.#schema))
    else if (version > SCHEMA_VERSION) {
      throw new ConfigError(
        'store_too_new',
        `postgresStore: schema ${this.#schema} has version ${version}; expected at most ${SCHEMA_VERSION}. Upgrade poppy-kit.`,
      )
    }
  }
}

/** Keeps only the message, because the other fields of pg's errors can quote stored records. */
function toStoreError(error: Error, preparedSchema?: string): Error {
  if (error instanceof ConfigError) return error
  const { code = '', message } = error as DatabaseError
  if (!preparedSchema || !CONFIGURATION_STATE.test(code)) return new Error(`PostgreSQL failed: ${message || code}.`)
  return new ConfigError(
    'postgres_misconfigured',
    `postgresStore: cannot set up schema ${preparedSchema}: ${message}. Check the pool's user, password and database. The user must be able to create the schema, or own an empty one.`,
  )
}
