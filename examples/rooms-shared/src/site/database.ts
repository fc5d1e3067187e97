import { mkdirSync } from 'node:fs'
import { dirname } from 'node:path'
import { DatabaseSync } from 'node:sqlite'

/** Opens the database at `path`, or `':memory:'`, and creates its tables. */
export function openDatabase(path: string): DatabaseSync {
  // The file contains session ids and the cookie secret.
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 })
  const database = new DatabaseSync(path, { timeout: 5000 })
  database.exec(`
    PRAGMA journal_mode = WAL;
    CREATE TABLE IF NOT EXISTS bookings (
      id TEXT PRIMARY KEY,
      user TEXT NOT NULL,
      room TEXT NOT NULL,
      name TEXT NOT NULL,
      date TEXT NOT NULL,
      euros INTEGER NOT NULL,
      status TEXT NOT NULL
    ) STRICT;
    CREATE UNIQUE INDEX IF NOT EXISTS booked_nights ON bookings (room, date) WHERE status = 'confirmed';
    CREATE TABLE IF NOT EXISTS sessions (id TEXT PRIMARY KEY, data TEXT NOT NULL, expires_at INTEGER NOT NULL) STRICT;
    CREATE TABLE IF NOT EXISTS secrets (name TEXT PRIMARY KEY, value TEXT NOT NULL) STRICT;
  `)
  return database
}
