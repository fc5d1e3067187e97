import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { fileURLToPath } from 'node:url'
import { onTestFinished, vi } from 'vitest'
import { SOURCE_CONDITION } from '../support/processes.ts'

const root = fileURLToPath(new URL('../..', import.meta.url))

/** Runs the `poppy` command from its sources, with its input on a pipe. */
export function spawnPoppy(...args) {
  const child = spawn(process.execPath, [SOURCE_CONDITION, 'packages/cli/src/main.ts', ...args], { cwd: root })
  onTestFinished(() => void child.kill())
  let output = ''
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding('utf8').on('data', (text) => {
      output += text
    })
  }
  const closed = once(child, 'close')
  const type = (...lines) => child.stdin.write(lines.map((line) => `${line}\n`).join(''))
  return {
    type,
    /** Waits for the first match of `pattern` in the output, and returns it. */
    waitForOutput: (pattern) =>
      vi
        .waitUntil(() => pattern.exec(output)?.[0], { timeout: 30_000, interval: 20 })
        .catch(() => {
          throw new Error(`No ${pattern} in:\n${output}`)
        }),
    async end(...lines) {
      if (lines.length > 0) type(...lines)
      child.stdin.end()
      const [code] = await closed
      return { code, output }
    },
  }
}
