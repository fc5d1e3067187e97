import { afterEach, vi } from 'vitest'

afterEach(() => {
  vi.useRealTimers()
})

// Many tests misconfigure a site on purpose, and assert on its `config.warning` events. Node would print each warning.
for (const listener of process.listeners('warning').filter(({ name }) => name === 'onWarning')) {
  process.off('warning', listener)
  process.on('warning', (warning) => warning.code?.startsWith('POPPY_') || listener(warning))
}
