import { afterAll, beforeAll, expect } from 'vitest'

/** Fails the enclosing suite if any site in this process raises a configuration warning while it runs. */
export function expectNoConfigWarnings() {
  const messages = []
  const recordWarning = ({ code, message }) => code?.startsWith('POPPY_') && messages.push(`${code}: ${message}`)
  beforeAll(() => void process.on('warning', recordWarning))
  afterAll(() => {
    process.off('warning', recordWarning)
    expect(messages).toEqual([])
  })
}
