import { readFileSync } from 'node:fs'
import { availableParallelism } from 'node:os'
import { fileURLToPath } from 'node:url'
import { defineConfig } from 'vitest/config'

const root = fileURLToPath(new URL('.', import.meta.url))
const paths: Record<string, [string]> = JSON.parse(readFileSync(`${root}tsconfig.json`, 'utf8')).compilerOptions.paths

export default defineConfig({
  resolve: {
    // Tests run on the sources, found as the compiler finds them.
    alias: Object.entries(paths).map(([name, [source]]) => ({
      find: new RegExp(`^${name.replace('*', '([^/]+)')}$`),
      replacement: root + source.replace('./', '').replace('*', '$1'),
    })),
  },
  test: {
    include: ['test/**/*.test.ts'],
    setupFiles: ['test/support/setup.ts'],
    // Each file would otherwise load the kit and four frameworks again.
    isolate: false,
    // One for each core, and one more to use it while another waits for a socket, Redis or Chromium.
    maxWorkers: availableParallelism() + 1,
    testTimeout: 60_000,
    hookTimeout: 60_000,
  },
})
