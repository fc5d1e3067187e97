import { execFile } from 'node:child_process'
import { fileStore } from 'poppy-kit/file-store'
import { expect, test } from 'vitest'
import { SOURCE_CONDITION } from '../support/processes.ts'
import { claim, closeAfterTest, createTempDirectory } from '../support/stores.ts'

const WRITE = `store.write([{ key: '{pending}', value: '1' }])`
const NOTIFY = `store.notify('channel', 'message')`
const THROW = `throw new Error('Example failure')`

/** Runs `exitStatement` while lmdb's writer thread holds the write lock and waits for the event loop. */
function exitDuringTransaction(directory, storeCall, exitStatement) {
  const program = `
    import { fileStore } from 'poppy-kit/file-store'
    const store = fileStore(process.argv[1])
    await store.write([{ key: '{acknowledged}', value: '1' }])
    process.on('exit', (exitCode) => console.log('exit listener', exitCode))
    const { promise, resolve } = Promise.withResolvers()
    const { setImmediate } = globalThis
    // lmdb starts its writer thread in a setImmediate callback.
    globalThis.setImmediate = (callback) => setImmediate(() => {
      callback()
      if (String(callback).includes('startWriting')) resolve()
    })
    ${storeCall}
    await promise
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 50)
    process.nextTick(() => { ${exitStatement} })`
  const options = { cwd: import.meta.dirname, timeout: 15_000, killSignal: 'SIGKILL' }
  const { promise, resolve } = Promise.withResolvers()
  const args = [SOURCE_CONDITION, '--input-type=module', '-e', program, directory]
  execFile(process.execPath, args, options, (error, stdout, stderr) =>
    resolve({
      exitCode: error ? error.code : 0,
      stdout,
      errorCount: stderr.split('Error: Example failure').length - 1,
    }),
  )
  return promise
}

test.each([
  ['process.exit(0) during a write', WRITE, 'process.exit(0)', 0, 0],
  ['an uncaught exception during a write', WRITE, THROW, 1, 1],
  ['an unhandled rejection during a notify', NOTIFY, `Promise.reject(new Error('Example failure'))`, 1, 1],
  [
    'process.exit(3) in an uncaughtException listener',
    NOTIFY,
    `process.on('uncaughtException', () => process.exit(3)); ${THROW}`,
    3,
    0,
  ],
])(
  '%s ends the process, keeps acknowledged writes and releases the write lock',
  { timeout: 20_000 },
  async (_, storeCall, exitStatement, exitCode, errorCount) => {
    const directory = createTempDirectory()
    // An open handle prevents LMDB from reinitializing the lock file.
    const store = closeAfterTest(fileStore(directory))
    expect(await exitDuringTransaction(directory, storeCall, exitStatement)).toEqual({
      exitCode,
      stdout: `exit listener ${exitCode}\n`,
      errorCount,
    })
    expect(await store.write([{ key: '{later}', value: '1' }])).toBe(true)
    expect(await claim(store, '{later}')).toBe(true)
    expect(await store.get(['{acknowledged}', '{pending}', '{later}'])).toEqual(['1', undefined, '1'])
  },
)
