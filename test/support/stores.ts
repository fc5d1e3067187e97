import { type ChildProcess, fork } from 'node:child_process'
import { once } from 'node:events'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { StoreFullError } from '@poppy-kit/core'
import { expect, onTestFinished } from 'vitest'
import { SOURCE_CONDITION } from './processes.ts'

export const MINUTE = 60_000

/** Creates a directory that is removed when the test ends. */
export function createTempDirectory(): string {
  const directory = mkdtempSync(join(tmpdir(), 'poppy-'))
  onTestFinished(() => rmSync(directory, { recursive: true, force: true }))
  return directory
}

/** Closes `store` when the test ends. */
export function closeAfterTest(store) {
  onTestFinished(() => store.close())
  return store
}

export const claim = (store, key, { ttlMs = MINUTE, priority = undefined } = {}) =>
  store.admit({ read: [], claims: [{ key, ttlMs }], counts: [] }, priority).then(({ lostClaim }) => lostClaim !== 0)

export const count = (store, key, amount = 1) =>
  store
    .admit({ read: [], claims: [], counts: [{ key, windowMs: MINUTE, amount }] })
    .then(({ tallies }) => tallies[0].count)

export const times = (length, create) => Array.from({ length }, (_, n) => create(n))

/** Calls `add` until the store is full, and returns the number of successful calls. */
export async function fill(add) {
  for (let n = 0; n < 5000; n++) {
    try {
      await add(n)
    } catch (error) {
      expect(error).toBeInstanceOf(StoreFullError)
      return n
    }
  }
  throw new Error('Expected a StoreFullError within 5000 calls; all succeeded.')
}

/** Runs a file of programs/ in its own process, with `settings` as its one argument. */
export function runProgram(name: string, settings = {}, nodeFlags: string[] = []): ChildProcess {
  const file = fileURLToPath(new URL(`programs/${name}.ts`, import.meta.url))
  return fork(file, [JSON.stringify(settings)], { execArgv: [SOURCE_CONDITION, ...nodeFlags] })
}

export function nextMessage(child: ChildProcess) {
  return new Promise((resolve, reject) => {
    const onClose = (code, signal) => reject(new Error(`The process ended with ${signal ?? code}.`))
    child.once('close', onClose).once('message', (message) => {
      child.off('close', onClose)
      resolve(message)
    })
  })
}

export async function kill(child: ChildProcess): Promise<void> {
  if (child.exitCode !== null || child.signalCode !== null) return
  child.kill('SIGKILL')
  await once(child, 'exit')
}
