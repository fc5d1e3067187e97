import { randomUUID } from 'node:crypto'
import { existsSync, linkSync, mkdirSync, rmSync, statSync } from 'node:fs'
import { uptime } from 'node:os'
import { join } from 'node:path'
import { ConfigError } from '@poppy-kit/protocol'
import { open, type RootDatabaseOptions } from 'lmdb'
import { hasHeader, validateTrees } from './integrity-check.ts'
import { type Database, type DatabaseFile, ENTRY_ENCODER, encodeEntry, readEntry } from './table.ts'

const FORMAT = 1
const FORMAT_KEY = 'format'
// Covers all of a 64 MB file and the upper levels of a larger one, which keeps startup fast.
const MAX_CHECKED_PAGES = 16_384

export interface Files {
  /** Flushed at every commit. */
  records: DatabaseFile
  /** Never flushed. It survives a process crash, but possibly not a system crash. */
  replay: DatabaseFile
}

export function openFiles(directory: string): Files {
  const [recordsPath, replayPath] = [join(directory, 'records.mdb'), join(directory, 'replay.mdb')]
  let records: Database | undefined
  try {
    mkdirSync(directory, { recursive: true, mode: 0o700 })
    records = openFile(recordsPath, {}, MAX_CHECKED_PAGES)
    // The write lock on the records file serializes processes that start concurrently.
    let replay!: Database
    records.transactionSync(() => {
      replay = openReplayFile(replayPath)
    })
    return { records: { database: records, path: recordsPath }, replay: { database: replay, path: replayPath } }
  } catch (cause) {
    records?.close()
    if (cause instanceof ConfigError) throw cause
    const message = `Cannot open the store in ${directory}: ${(cause as Error).message}. Set path to a directory that this user can write to.`
    throw new ConfigError('store_unavailable', message, { cause })
  }
}

function openReplayFile(path: string): Database {
  const fromEarlierBoot = existsSync(path) && statSync(path).mtimeMs < Date.now() - uptime() * 1000
  try {
    return openFile(path, { noSync: true }, fromEarlierBoot ? Number.POSITIVE_INFINITY : MAX_CHECKED_PAGES)
  } catch (error) {
    if (!fromEarlierBoot || (error as ConfigError).code !== 'store_damaged') throw error
    // Power loss can corrupt an unflushed file. No process uses it yet, so recreate it and start unattended.
    removeFile(path)
    return openReplayFile(path)
  }
}

function openFile(path: string, options: RootDatabaseOptions, maxPages: number): Database {
  if (!existsSync(path)) createFile(path)
  if (!hasHeader(path)) throw createDamagedError(path)
  const database = openDatabase(path, options)
  try {
    if (!isIntact(path, database, maxPages)) throw createDamagedError(path)
    checkFormat(path, database)
    return database
  } catch (error) {
    database.close()
    throw error
  }
}

function isIntact(path: string, database: Database, maxPages: number): boolean {
  const snapshot = database.useReadTransaction()
  try {
    // The first check can race with another process that is writing the header.
    return validateTrees(path, maxPages) || validateTrees(path, maxPages)
  } finally {
    snapshot.done()
  }
}

function checkFormat(path: string, database: Database): void {
  const format = Number(readEntry(database, FORMAT_KEY, 0)?.text)
  if (format === FORMAT) return
  if (!(format > FORMAT)) throw createDamagedError(path)
  throw new ConfigError(
    'store_too_new',
    `${path} has format ${format}, and this release reads format ${FORMAT}. Upgrade poppy-kit.`,
  )
}

/** Creates the file atomically, so an empty file or one without a format key is always corrupt. */
function createFile(path: string): void {
  const temporaryPath = `${path}.${randomUUID()}`
  try {
    const database = openDatabase(temporaryPath, {})
    database.putSync(FORMAT_KEY, encodeEntry(String(FORMAT), Number.POSITIVE_INFINITY))
    database.close()
    linkSync(temporaryPath, path)
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error
  } finally {
    removeFile(temporaryPath)
  }
}

function openDatabase(path: string, options: RootDatabaseOptions): Database {
  const settings = {
    path,
    noSubdir: true,
    encoder: ENTRY_ENCODER,
    permissionsMode: 0o600,
    maxReaders: 1024,
    // No process may read a change that power loss could still roll back.
    overlappingSync: false,
    // If enabled, a failed commit also rejects a promise that no caller can catch.
    eventTurnBatching: false,
    ...options,
  }
  return open(settings)
}

function removeFile(path: string): void {
  for (const file of [path, `${path}-lock`]) rmSync(file, { force: true })
}

function createDamagedError(path: string): ConfigError {
  return new ConfigError(
    'store_damaged',
    `${path} is damaged or is not a poppy-kit store. Stop the site, then restore the file from a backup, or move it away to start empty.`,
  )
}
