import { resolve } from 'node:path'
import { inspect } from 'node:util'
import { CallQueue, isReadOnly, type Store } from '@poppy-kit/core'
import { ConfigError } from '@poppy-kit/protocol'
import { type AdmitCall, admitAll } from './admissions.ts'
import { Channels } from './channels.ts'
import { openFiles } from './open-files.ts'
import { Records } from './records.ts'
import { Table } from './table.ts'

/** Options for {@link fileStore}. */
export interface FileStoreOptions {
  /** The maximum total size of the stored data. Defaults to 4 GB. */
  maxBytes?: number
}

const MIN_BYTES = 2 ** 20
// Each file has its own share of `maxBytes`, so agents with tokens are still served when the records file is full.
const REPLAY_SHARE = 1 / 8

/**
 * Keeps state in a directory on local disk, which any number of processes on this machine may share. Needs `lmdb`.
 *
 * @example
 * const site = createSite({ name: 'Rooms', origin: 'https://rooms.example', store: fileStore('./data/poppy') })
 */
export function fileStore(path: string, { maxBytes = 4 * 2 ** 30 }: FileStoreOptions = {}): Store {
  if (typeof path !== 'string' || path === '') {
    throw new ConfigError(
      'invalid_store_option',
      `fileStore: path must be a directory path, as in fileStore('./data/poppy'); received ${inspect(path, { depth: -1 })}.`,
    )
  }
  if (typeof maxBytes !== 'number' || !(maxBytes >= MIN_BYTES)) {
    throw new ConfigError(
      'invalid_store_option',
      `fileStore: maxBytes must be a number of at least ${MIN_BYTES}; received ${inspect(maxBytes)}.`,
    )
  }
  const files = openFiles(resolve(path))
  const records = new Records(files.records, maxBytes * (1 - REPLAY_SHARE))
  const replay = new Table(files.replay, maxBytes * REPLAY_SHARE)
  const channels = new Channels(replay)
  let closing: Promise<void> | undefined

  const admissions = new CallQueue((calls: AdmitCall[]) => replay.transact(() => admitAll(records, replay, calls)))

  const messages = new CallQueue(async (calls: [string, string][]) => {
    const sent = await replay.transact(() =>
      calls.map(([channel, message]) => channels.append(channel, message, Date.now())),
    )
    channels.poll()
    return sent
  })

  function assertOpen(): void {
    if (closing) throw new Error('The store is closed.')
  }

  async function get(keys: readonly string[]): Promise<(string | undefined)[]> {
    assertOpen()
    records.table.refresh()
    const now = Date.now()
    return keys.map((key) => records.read(key, now))
  }

  async function close(): Promise<void> {
    await Promise.all([admissions.drain(), messages.drain()])
    channels.stop()
    await Promise.all([records.table.close(), replay.close()])
  }

  return {
    capacityBytes: maxBytes * (1 - REPLAY_SHARE),
    get,
    async write(changes, priority) {
      assertOpen()
      return records.write(changes, priority)
    },
    async list(index, limit) {
      assertOpen()
      records.table.refresh()
      return records.list(index, limit)
    },
    async admit(request, priority) {
      assertOpen()
      if (isReadOnly(request)) return { values: await get(request.read), lostClaim: undefined, tallies: [] }
      const admission = await admissions.add([request, priority])
      if (admission instanceof Error) throw admission
      return admission
    },
    async watch(channel, listener) {
      assertOpen()
      return channels.watch(channel, listener)
    },
    async notify(channel, message) {
      assertOpen()
      return messages.add([channel, message])
    },
    close: () => (closing ??= close()),
  }
}
