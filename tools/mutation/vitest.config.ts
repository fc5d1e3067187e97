import { relative } from 'node:path'
import { defineConfig } from 'vitest/config'
import base from '../../vitest.config.ts'
import { addSwitches, findGuardedFiles } from './checks.ts'

const guarded = new Set(findGuardedFiles())

export default defineConfig({
  ...base,
  plugins: [
    {
      name: 'switches',
      enforce: 'pre',
      transform(source, path) {
        const file = relative(process.cwd(), path)
        return guarded.has(file) ? { code: addSwitches(file, source), map: null } : undefined
      },
    },
  ],
  test: {
    ...base.test,
    runner: 'tools/mutation/runner.ts',
    setupFiles: ['tools/mutation/network-guard.ts', ...base.test.setupFiles],
    include: [
      'test/{protocol,core/agents,core/capacity,browser-session,scope-guard,rate-limit,sign-in,token-endpoint,verifier}/*.test.ts',
      'test/{mcp,openapi,operations,operator-signatures,route-guard,admin-console}/*.test.ts',
      'test/integration/adoption/{detached-session,external-issuer,guarded-routes,*login*,*preset*,account-hooks}.test.ts',
      'test/conversations/{ownership,operations*}.test.ts',
      'test/core/{configuration,call-events}.test.ts',
    ],
    // These use other processes, which no switch reaches, or a host name that the network guard blocks.
    exclude: [
      '**/{chromium,multi-process,tls,mediated-stores,guarded-dispatcher}.test.ts',
      // This one is slow, and other tests kill the same mutants.
      '**/caches.test.ts',
    ],
    // The checks are the same on every host. The network guard does not apply to Chromium, and blocks a direct
    // connection that one proxy test makes.
    testNamePattern: /^(?!.*(Express 4|Koa \d|in Chromium|the tunnel is to the validated address))/,
    // Or the files' order would follow the last run's timings.
    cache: false,
    // runner.ts sets a timeout for each run of a test.
    testTimeout: 0,
    hookTimeout: 10_000,
    dangerouslyIgnoreUnhandledErrors: true,
  },
})
