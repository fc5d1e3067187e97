// Building blocks for `Store` implementations.
export * from './shared/batcher.ts'
export * from './shared/call-queue.ts'
export * from './shared/rules.ts'
export * from './shared/sweeper.ts'
export * from './shared/watchers.ts'
