import { EventEmitter } from 'node:events'
import { createSite } from 'poppy-kit/express'
import { expect, onTestFinished, test } from 'vitest'
import { SessionOwners } from '../../packages/mcp/src/sessions.ts'
import { createStreamWatcher } from '../../packages/mcp/src/streams.ts'

test('stores 100,000 session owners, and then evicts the least recently used', () => {
  const owners = new SessionOwners()
  const caller = { agent: { id: 'https://agent.example/client.json' }, userId: 'usr_1' }
  const isKnown = (id) => owners.isAllowed({ getHeader: () => `${id}` }, caller)
  function open(id) {
    const response = { writeHead() {}, getHeader: () => `${id}` }
    owners.recordOwner({ response }, caller)
    response.writeHead(200)
  }
  for (let id = 0; id < 100_000; id++) open(id)
  expect(isKnown(0)).toBe(true)
  open(100_000)
  expect([0, 1, 2, 100_000].map(isKnown)).toEqual([true, false, true, true])
})

test('limits an unvetted domain to 2,000 open streams', () => {
  const site = createSite({ name: 'Rooms', origin: 'https://rooms.example' })
  onTestFinished(() => site.close())
  const watchStream = createStreamWatcher(site)
  function open(agentStatus = { domainKey: 'agent.example' }) {
    const response = Object.assign(new EventEmitter(), { destroy: () => response.emit('close') })
    watchStream(response, { agentStatus }, () => true)
    return response
  }
  const [first] = Array.from({ length: 2000 }, () => open())
  expect(() => open()).toThrow(expect.objectContaining({ status: 429 }))
  open({ domainKey: 'other.example' })
  open({ domainKey: 'agent.example', vetted: true }).destroy()
  first.destroy()
  expect(() => open()).not.toThrow()
})
