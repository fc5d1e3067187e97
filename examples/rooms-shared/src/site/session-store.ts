import { randomBytes } from 'node:crypto'
import type { DatabaseSync, SQLTagStore } from 'node:sqlite'

export const SESSION_COOKIE = 'rooms'
export const SESSION_TTL_MS: number = 24 * 60 * 60 * 1000

/** Keeps sessions on the server, so that logging out invalidates every copy of the cookie. */
export class SessionStore {
  /** Signs the session cookie. It is generated once, so that logins survive a restart. */
  readonly secret: string
  readonly #sql: SQLTagStore

  constructor(database: DatabaseSync) {
    this.#sql = database.createTagStore()
    this.#sql.run`INSERT OR IGNORE INTO secrets VALUES ('cookie', ${randomBytes(32).toString('base64url')})`
    this.secret = this.#sql.get`SELECT value FROM secrets WHERE name = 'cookie'`?.value as string
  }

  async get(id: string): Promise<object | undefined> {
    const row = this.#sql.get`SELECT data FROM sessions WHERE id = ${id} AND expires_at > ${Date.now()}`
    return row && JSON.parse(row.data as string)
  }

  async set(id: string, data: object): Promise<void> {
    this.#sql.run`DELETE FROM sessions WHERE expires_at <= ${Date.now()}`
    this.#sql.run`REPLACE INTO sessions VALUES (${id}, ${JSON.stringify(data)}, ${Date.now() + SESSION_TTL_MS})`
  }

  async destroy(id: string): Promise<void> {
    this.#sql.run`DELETE FROM sessions WHERE id = ${id}`
  }
}
