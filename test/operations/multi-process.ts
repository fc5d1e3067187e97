// Operations across separate server processes, which multi-process.test.ts runs briefly and full.stress.ts on each store.

import { randomUUID } from 'node:crypto'
import { readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { origin, userAt } from '../support/site-processes.ts'
import { times } from '../support/stores.ts'
import { useTwoProcesses } from '../support/two-processes.ts'
import { waitUntil } from '../support/wait.ts'
import { createUserV1, createUserV01 } from '../support/wire-agent.ts'
import * as moves from './requests.ts'

const createRoom = (kind) => ({ name: `${kind}-${randomUUID()}` })

/** The route whose own handler performs the operation. */
export const HANDLER_PATH = '/handled'

const sendApproval = (user, room, operation, path) =>
  user.version === '0.1'
    ? moves.confirmOperation(user, operation)
    : moves.approveOperation(user, room, operation, { path })

/** Starts two processes of support/programs/operate.ts on the store that `start` creates. */
export function useOperationProcesses(start) {
  const ledger = join(tmpdir(), `poppy-ledger-${randomUUID()}`)
  beforeAll(() => writeFileSync(ledger, ''))
  afterAll(() => rmSync(ledger))
  const fixture = useTwoProcesses(start, { program: 'operate', ledger })
  return Object.assign(fixture, {
    /** Returns the operation id of each `perform` call for a room. */
    getPerformedIds: ({ name }) =>
      [...readFileSync(ledger, 'utf8').matchAll(new RegExp(`^${name} \\w+ (.+)`, 'gm'))].map(([, id]) => id),
    async createSignedInUser(version, server = fixture.servers[0]) {
      const user =
        version === '0.1'
          ? userAt(server, createUserV01, fixture.agents.addAgent(moves.DECLARES_V01))
          : userAt(server, createUserV1, fixture.agents.addAgent(), { extensions: moves.DECLARES_V1 })
      await (await user.consent(version === '0.1' ? 'poppy:write' : 'write poppy:browser-sign-in'))()
      return user
    },
  })
}

export function defineConcurrencyTests(fixture, { copies }) {
  /** Sends `copies` concurrent requests, alternating between `senders` and between the two processes. */
  const sendConcurrently = (user, senders) =>
    Promise.all(
      times(copies, (index) => {
        const server = fixture.servers[index % 2]
        user.at(server)
        return senders[(index >> 1) % senders.length](server)
      }),
    )

  async function openChannels(version) {
    const [user, room] = [await fixture.createSignedInUser(version), createRoom('quick')]
    const [call, browse] = [await moves.createToolCaller(user, origin), await moves.joinBrowser(user)]
    const submit = ({ url }) => browse(`${url}/bookings`, { form: { room: room.name } })
    return { user, room, call, browse, submit, conversation: await moves.startBookingConversation(user, room) }
  }

  test(`OP01-29 ${copies} concurrent confirmations, at the endpoint and the page, perform once`, async () => {
    const { user, room, call, browse, submit, conversation } = await openChannels('0.1')
    const { operation } = conversation
    expect(await moves.proposeOperation(user, room)).toEqual(operation)
    expect((await call('book', room)).structuredContent).toEqual({ operation })
    const path = (await submit(fixture.servers[1])).headers.get('location')
    const form = [...moves.parseHiddenFields(await browse(fixture.servers[1].url + path)), ['action', 'confirm']]
    const responses = await sendConcurrently(user, [
      () => moves.confirmOperation(user, operation),
      ({ url }) => browse(url + path, { form }),
    ])
    expect(new Set(responses.map(({ status }) => status))).toEqual(new Set([200, 303]))
    await waitUntil(async () => expect((await moves.fetchOperation(user, operation)).body.state).toBe('succeeded'))
    expect(fixture.getPerformedIds(room)).toEqual([operation.operation_id])
  })

  test.each(['route', 'tool', 'conversation', 'website'])(
    `V1-OP-25 V1-OP-47 ${copies} concurrent approvals, on all channels, perform once what a %s proposed`,
    async (channel) => {
      const { user, room, call, submit, conversation } = await openChannels('1.0')
      const operation = await {
        route: () => moves.proposeOperation(user, room),
        tool: async () => (await call('book', room)).structuredContent.operation,
        conversation: () => conversation.operation,
        website: async () =>
          (await moves.postToEndpoint(user, moves.getOperationRef(await submit(fixture.servers[1])))).body.operation,
      }[channel]()
      const [id, approval] = [operation.operation_id, moves.createApproval(operation)]
      const recordApproval = () => moves.postToEndpoint(user, id, moves.toApprovalHeaders(operation))
      await recordApproval()
      const responses = await sendConcurrently(user, [
        () => moves.approveOperation(user, room, operation),
        () => call('book', room, approval),
        () => moves.sendMessage(user, conversation.id, { operations: { approval } }),
        submit,
        recordApproval,
      ])
      const [server] = fixture.servers
      await waitUntil(async () => expect(await server.runCommand('working', conversation.id)).toBe(false))
      await waitUntil(async () => expect((await server.runCommand('read', id)).state).toBe('succeeded'))
      expect(fixture.getPerformedIds(room)).toEqual([id])
      expect(responses.filter(({ status }) => status === 500)).toEqual([])
    },
  )
}

export function defineHandlerConcurrencyTest(fixture, { copies }) {
  test.each(['0.1', '1.0'])(
    `OP01-29 V1-OP-25 ${copies} concurrent approvals in %s run the route's handler once`,
    async (version) => {
      const [user, room] = [await fixture.createSignedInUser(version), createRoom('quick')]
      const operation = await moves.proposeOperation(user, room, { path: HANDLER_PATH })
      const approveAt = (index) => sendApproval(user.at(fixture.servers[index % 2]), room, operation, HANDLER_PATH)
      const responses = await Promise.all(times(copies, approveAt))
      expect(responses.filter(({ status }) => status !== 200 && status !== 503)).toEqual([])
      for (const index of [0, 1])
        await waitUntil(async () => expect((await approveAt(index)).text).toContain('Booked.'))
      expect(fixture.getPerformedIds(room)).toEqual([operation.operation_id])
    },
  )
}

/**
 * Kills the first process. With `restart`, every second round kills both, and killed processes restart on the same
 * store.
 */
export function defineCrashTest(fixture, { rounds, restart, path = '/bookings' }) {
  const outcomes = { booked: 'succeeded', unbooked: 'failed', untraceable: 'in_progress' }

  async function startOperation(version, kind) {
    const [user, room] = [await fixture.createSignedInUser(version), createRoom(kind)]
    const operation = await moves.proposeOperation(user, room, { path })
    const accept = () => sendApproval(user, room, operation, path)
    accept().catch(() => {})
    await waitUntil(() => expect(fixture.getPerformedIds(room)).toHaveLength(1))
    return { user, room, kind, accept, id: operation.operation_id }
  }

  test(`OP01-29 OP01-30 V1-OP-25 V1-OP-28 kill -9 inside the action of ${path}, ${rounds} times, never leads to a second run`, {
    timeout: 600_000,
  }, async () => {
    for (let round = 0; round < rounds; round++) {
      const kinds = Object.keys(outcomes)
      const startedOperations = await Promise.all(
        ['0.1', '1.0'].flatMap((version) => kinds.map((kind) => startOperation(version, kind))),
      )
      await fixture.servers[0].kill()
      const killsBoth = restart && round % 2 === 1
      if (killsBoth) await fixture.servers[1].kill()
      if (restart)
        fixture.servers = await Promise.all(
          fixture.servers.map((candidate) => (candidate.child.killed ? fixture.startProcess() : candidate)),
        )
      const liveServers = fixture.servers.filter(({ child }) => !child.killed)
      const server = liveServers.at(-1)
      // In half of the rounds no agent retries, so the reconciler must find the operations.
      if (round % 4 < 2) await Promise.all(startedOperations.map(({ user, accept }) => user.at(server) && accept()))

      for (const { user, room, kind, accept, id } of startedOperations) {
        const getStuckEvents = async () =>
          (await Promise.all(liveServers.map((candidate) => candidate.runCommand('stuck')))).flat()
        // On a slow machine the second process may have emitted the event before it was killed.
        if (!killsBoth) {
          await waitUntil(async () =>
            expect(await getStuckEvents()).toContainEqual({ operationId: id, reason: 'overdue' }),
          )
        }
        await waitUntil(async () => expect((await server.runCommand('read', id)).state).toBe(outcomes[kind]))
        user.at(server)
        if (kind === 'untraceable') {
          const { status, body } = await accept()
          expect(body.state ?? status).toBe(user.version === '0.1' ? 'in_progress' : 503)
          await server.runCommand('settle', id, { state: 'succeeded', summary: 'Found by hand.' })
        }
        const { status, body } = await accept()
        const [stateV01, statusV1] = kind === 'unbooked' ? ['failed', 422] : ['succeeded', 200]
        expect(body.state ?? status).toBe(user.version === '0.1' ? stateV01 : statusV1)
        expect(fixture.getPerformedIds(room)).toEqual([id])
      }
    }
  })
}
