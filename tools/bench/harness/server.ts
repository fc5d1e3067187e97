import { fork } from 'node:child_process'
import { once } from 'node:events'
import { fileURLToPath } from 'node:url'

const here = (path) => fileURLToPath(new URL(path, import.meta.url))

/**
 * Runs a module of stacks/ in a new process, where `poppy-kit` is the built package. The module's `start(url, options)`
 * returns `{ listener, commands }`. BENCH_NODE_FLAGS adds flags, such as `--cpu-prof`.
 */
export async function startServer(stack, options = {}) {
  const child = fork(here('serve.ts'), [here(`../stacks/${stack}.ts`), JSON.stringify(options)], {
    // V8 would shrink the heap of a server that is waiting for its batch, which a busy one never is.
    execArgv: ['--expose-gc', '--no-memory-reducer', ...(process.env.BENCH_NODE_FLAGS?.split(' ') ?? [])],
    env: { ...process.env, NODE_ENV: 'production' },
  })
  const exit = once(child, 'exit')
  const died = exit.then(() => Promise.reject(new Error(`The ${stack} server ended.`)))
  died.catch(() => {})
  const response = async () => (await Promise.race([once(child, 'message'), died]))[0].result
  return {
    url: await response(),
    /** Runs one of the server's commands. Ask one thing at a time. */
    ask(...command) {
      child.send(command)
      return response()
    },
    async stop() {
      child.disconnect()
      await exit
    },
  }
}
