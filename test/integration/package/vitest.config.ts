import { defineConfig } from 'vitest/config'

export default defineConfig({
  test: {
    include: ['test/integration/package/*.installed.ts'],
    testTimeout: 300_000,
    hookTimeout: 300_000,
    maxConcurrency: 2,
  },
})
