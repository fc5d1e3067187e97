import { defineConfig } from 'tsdown'

export const entry = {
  index: 'packages/public-api/src/index.ts',
  express: 'packages/express/src/index.ts',
  koa: 'packages/koa/src/index.ts',
  'file-store': 'packages/file-store/src/index.ts',
  redis: 'packages/redis/src/index.ts',
  postgres: 'packages/postgres/src/index.ts',
  opentelemetry: 'packages/opentelemetry/src/index.ts',
  agent: 'packages/agent/src/index.ts',
  'agent/node': 'packages/agent/src/node.ts',
  testing: 'packages/testing/src/index.ts',
}
const ESM_ONLY = /^(jose|cookie|eventsource-parser)(\/|$)/
// Neither check is about the output: one advises against CommonJS, and the other fires on any busy machine.
const checks = { legacyCjs: false, pluginTimings: false }
const shared = { target: 'node26', fixedExtension: false, entry, checks }

export default defineConfig([
  { ...shared, format: 'esm', entry: { ...entry, poppy: 'packages/cli/src/main.ts' }, dts: false },
  // Bundled along with the code, the declarations would import zod and undici for nothing.
  { ...shared, format: 'esm', dts: { generator: 'oxc', dtsOnly: true } },
  // Node's own require() takes the ESM build, by the "module-sync" condition, so a process has one copy of the kit.
  // This build is for loaders that cannot, such as Jest's. They cannot load the ESM-only dependencies either.
  {
    ...shared,
    format: 'cjs',
    dts: { generator: 'oxc' },
    deps: { alwaysBundle: [ESM_ONLY], onlyBundle: [ESM_ONLY] },
  },
])
