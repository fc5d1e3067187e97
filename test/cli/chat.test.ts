import { expect, test, vi } from 'vitest'
import { waitForEvent } from '../../packages/cli/src/agent/chat.ts'

test('wait reports that a person has joined the conversation', async () => {
  const event = { id: '1', type: 'state', handoff: 'none', responder: 'human', closed: false }
  const terminal = { printLines: vi.fn() }
  await waitForEvent({ terminal, conversation: { stream: () => [event], reply: async () => [] } }, '')
  expect(terminal.printLines.mock.calls).toEqual([['A person has joined the conversation.']])
})
