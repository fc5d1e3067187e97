import { existsSync } from 'node:fs'
import { isMainThread } from 'node:worker_threads'

// Node.js joins libuv's thread pool when it exits. lmdb's writer runs in that pool, and waits there, with the write
// lock, for the event loop to run the transaction's callback. lmdb cannot cancel that wait, so an exit during a
// transaction would deadlock. Such an exit skips the join. LMDB recovers as after a crash: it discards the uncommitted
// transaction, which no caller has seen acknowledged, and the next writer takes over the lock.

const SHELL_PATH = '/bin/sh'

let pendingCount = 0
let isInstalled = false
let fatalException: { error: unknown } | undefined

/** Keeps the process able to exit until `transaction` settles. `transaction` must not reject. */
export async function guardExit(transaction: Promise<unknown>): Promise<void> {
  // A worker thread's `exit` event does not end the process.
  if (!isInstalled && isMainThread) {
    isInstalled = true
    process.on('uncaughtExceptionMonitor', recordFatalException)
    process.prependListener('exit', handleExit)
  }
  pendingCount++
  await transaction
  pendingCount--
}

function recordFatalException(error: unknown): void {
  const isHandled = process.listenerCount('uncaughtException') > 0 || process.hasUncaughtExceptionCaptureCallback()
  fatalException = isHandled ? undefined : { error }
}

function handleExit(exitCode: number): void {
  if (pendingCount === 0) return
  // `process.exit` calls `reallyExit` after the last `exit` listener.
  Object.assign(process, { reallyExit: exitWithoutJoin })
  if (!fatalException) return
  // After an uncaught exception, Node.js prints it and exits in native code, so its remaining steps are done here.
  try {
    console.error(fatalException.error)
    const listeners = process.rawListeners('exit')
    for (const listener of listeners.slice(listeners.indexOf(handleExit) + 1)) listener.call(process, exitCode)
  } finally {
    exitWithoutJoin(Number(process.exitCode ?? exitCode))
  }
}

/** execve(2) ends all other threads. Unlike a signal, it keeps `exitCode` and works for process 1 of a container. */
function exitWithoutJoin(exitCode: number): void {
  const status = exitCode & 0xff
  try {
    if (existsSync(SHELL_PATH)) process.execve?.(SHELL_PATH, ['sh', '-c', `exit ${status}`], {})
    else process.execve?.(process.execPath, ['node', '-e', `process.exit(${status})`], {})
  } finally {
    // Reached on Windows, and where the permission model denies execve.
    process.kill(process.pid, 'SIGKILL')
  }
}
