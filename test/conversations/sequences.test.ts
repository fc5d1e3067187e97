import { setImmediate as nextTick } from 'node:timers/promises'
import * as fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { hosts } from '../support/hosts.ts'
import { waitUntil } from '../support/wait.ts'
import { filterEvents, messages, useSite } from './support.ts'

const ACTIONS = {
  say: 8,
  retry: 4,
  fail: 2,
  context: 1,
  handoff: 2,
  cancel: 1,
  join: 2,
  reply: 1,
  handBack: 2,
  direct: 1,
  poll: 3,
  close: 1,
}
const action = fc.oneof(...Object.entries(ACTIONS).map(([name, weight]) => ({ arbitrary: fc.constant(name), weight })))
/** The actions of a round run concurrently. */
const rounds = fc.array(fc.array(action, { minLength: 1, maxLength: 4 }), { minLength: 2, maxLength: 5 })

/** A store whose calls take a varying number of ticks, so that requests and turns interleave. */
function createJitteredStore(store) {
  let calls = 0
  for (const name of ['get', 'write', 'notify']) {
    const call = store[name].bind(store)
    store[name] = async (...parameters) => {
      for (let ticks = (calls++ * 7) % 4; ticks > 0; ticks--) await nextTick()
      return call(...parameters)
    }
  }
  return store
}

describe.each([
  ['0.1', hosts[0]],
  ['1.0', hosts[3]],
])('in %s', (version, host) => {
  const fixture = useSite(host, { site: { store: createJitteredStore(host.kit.memoryStore()) } })

  async function runPlan(plan) {
    const user = await fixture.createConversationClient(version)
    const id = (await user.open({ context: { locale: 'en' } })).body.conversation_id
    const stream = await user.stream(id)
    const processedIds = []
    let testSite = 0
    let maxRunningCount = 0
    fixture.respond = async ({ conversation, message, say }) => {
      if (conversation.id !== id) return
      processedIds.push(message.id)
      maxRunningCount = Math.max(maxRunningCount, ++testSite)
      await say(`Re: ${message.id}`).finally(() => testSite--)
      if (message.text === 'fail') throw new Error('As planned.')
    }

    /** By message id: the round in which it was first accepted. */
    const accepted = new Map()
    const sent = []
    const polled = []
    let polling = Promise.resolve()
    async function post(round, request) {
      const { status } = await user.post(`/${id}/messages`, request.body)
      expect([202, 409]).toContain(status)
      if (status === 202 && !accepted.has(request.id)) accepted.set(request.id, round)
    }
    function send(round, content) {
      const requestId = `r-${sent.length}`
      sent.push({ id: requestId, body: user.createBody(content, requestId), isPrompt: typeof content === 'string' })
      return post(round, sent.at(-1))
    }
    const staff = (call) => call.catch((error) => expect(error.status).toBe(409))
    const actions = {
      say: (round) => send(round, 'say'),
      fail: (round) => send(round, 'fail'),
      context: (round) => send(round, { context: { round } }),
      retry: (round) => sent.length > 0 && post(round, sent.at(-1)),
      handoff: () => user.postAction(id, 'handoff'),
      cancel: () => user.postAction(id, 'handoff/cancel'),
      close: () => user.postAction(id, 'close'),
      join: () => staff(fixture.desk.join(id, { id: 'sam' })),
      reply: () => staff(fixture.desk.reply(id, 'From Sam')),
      handBack: () => staff(fixture.desk.handBack(id)),
      async direct() {
        const { status, body } = await user.open('It is me', { parent_conversation_id: id })
        if (status === 201) await user.postAction(body.conversation_id, 'close')
      },
      poll: () =>
        (polling = polling.then(async () => {
          polled.push(...(await user.read(id, polled.length > 0 ? `?cursor=${polled.at(-1).id}` : '')).body.events)
        })),
    }
    for (const [round, names] of plan.entries()) await Promise.all(names.map((name) => actions[name](round)))

    const page = await user.readWhenIdle(id)
    await waitUntil(() => expect(stream.events()).toEqual(page.events))
    stream.close()
    return { page, polled, accepted, sent, processedIds, maxRunningCount }
  }

  test('D01-EVT-1 V1-CONV-11 V1-CONV-20 V1-CONV-56 any sequence of requests leaves the log ordered, complete and free of duplicates', async () => {
    const property = fc.asyncProperty(rounds, async (plan) => {
      const { page, polled, accepted, sent, processedIds, maxRunningCount } = await runPlan(plan)
      const { events } = page
      expect(new Set(events.map(({ id }) => id)).size).toBe(events.length)
      expect(polled).toEqual(events.slice(0, polled.length))

      const logged = messages(page)
        .flatMap(({ role, id }) => (role === 'user' ? id : []))
        .slice(1)
      expect(logged.toSorted()).toEqual([...accepted.keys()].sort())
      expect(logged.map((id) => accepted.get(id))).toEqual([...accepted.values()].sort())

      // Only a staff join or a close may prevent a message from reaching the assistant.
      const prompts = logged.filter((id) => sent.find((request) => request.id === id).isPrompt)
      const states = filterEvents(page, 'state')
      const isClosed = (state) => state.closed === true || state.status === 'closed'
      const wasInterrupted = states.some((state) => state.responder === 'human' || isClosed(state))
      expect(processedIds).toEqual(prompts.filter((id) => !wasInterrupted || processedIds.includes(id)))
      const replies = messages(page).flatMap(({ text }) => (text?.startsWith('Re: ') ? text.slice(4) : []))
      expect(replies).toEqual(isClosed(page) ? processedIds.slice(0, replies.length) : processedIds)
      expect(maxRunningCount).toBeLessThan(2)

      const { id, type, created_at, ...lastState } = states.at(-1) ?? {}
      expect(page).toMatchObject(lastState)
      expect(events.findIndex(isClosed)).toBe(isClosed(page) ? events.length - 1 : -1)
      const directs = events.filter(({ type }) => type.startsWith('direct')).map(({ type }) => type)
      expect(directs.join('')).toMatch(/^(direct_openeddirect_closed)*$/)
    })
    await fc.assert(property, { seed: 7, numRuns: 12 })
  })
})
