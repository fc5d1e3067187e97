import { createRequire } from 'node:module'

/**
 * Loads undici at first use. On load, undici makes itself the dispatcher of the global `fetch` unless one is set, so
 * Node's own is installed first, which reading `Response` does.
 */
export function loadUndici(): typeof import('undici') {
  Reflect.get(globalThis, 'Response')
  return createRequire(import.meta.url)('undici')
}
