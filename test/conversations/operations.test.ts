import { randomUUID } from 'node:crypto'
import { beforeEach, describe, expect, test } from 'vitest'
import { confirmOperation, createApproval, DECLARES_V1, DECLARES_V01 } from '../operations/requests.ts'
import { hosts } from '../support/hosts.ts'
import { waitUntil } from '../support/wait.ts'
import { filterEvents, getTexts, messages, spyOnTimers, useSite } from './support.ts'

describe.each(hosts)('on $name', (host) => {
  let room
  let bookRoom
  const fixture = useSite(host, {
    before({ app, site, kit }) {
      bookRoom = kit.defineOperation(site, {
        name: 'book-room',
        scope: 'poppy:write',
        propose() {
          if (room.taken) throw new kit.OperationError('Déjà prise.', { code: 'room_taken' })
          return { summary: `Book the Loft for EUR ${room.price}`, terms: { price: room.price } }
        },
        decline: () => room.decline,
        async perform({ terms }, caller) {
          room.bookings.push(caller.account)
          await room.delay?.()
          return { summary: 'Booked.', data: terms }
        },
      })
      app.use(kit.operations(site))
    },
  })
  beforeEach(() => {
    room = { price: 90, bookings: [] }
    fixture.respond = ({ message, propose }) => message.text === 'Book' && propose(bookRoom, {})
  })

  const last = (page) => messages(page).at(-1)
  const getOperation = (page) => last(page).extensions.operations.operation
  const createDeclaringClient = (version) =>
    fixture.createConversationClient(
      version,
      version === '0.1' ? { agent: fixture.agents.addAgent(DECLARES_V01) } : { extensions: DECLARES_V1 },
    )
  const approval = (operation) => ({ extensions: { operations: { approval: createApproval(operation) } } })

  async function createProposal(version = '1.0') {
    const user = await createDeclaringClient(version)
    await user.signIn(randomUUID())
    const page = await user.begin('Book')
    const approve = (operation = getOperation(page), id = page.id) =>
      user.send(id, approval(operation)).then(() => user.readWhenIdle(id))
    return { user, page, id: page.id, approve }
  }

  test('OP01-18 a 0.1 proposal is confirmed at the operations endpoint, and by no message', async () => {
    const { user, page, id } = await createProposal('0.1')
    const { text, operation } = last(page)
    expect([text, operation.state]).toEqual(['Book the Loft for EUR 90', 'proposed'])
    await user.send(id, { text: 'Yes', ...approval(operation) })
    await user.readWhenIdle(id)
    expect(room.bookings).toEqual([])
    expect((await confirmOperation(user, operation)).text).toContain('succeeded')
    expect(room.bookings).toHaveLength(1)
  })

  test('V1-OP-37 an approval with text gets the outcome alone, and respond is not called', async () => {
    const { user, page, id } = await createProposal()
    await user.send(id, { text: 'The user approved this.', ...approval(getOperation(page)) })
    expect(last(await user.readWhenIdle(id)).text).toBe('Booked.')
    expect(fixture.turns.map(({ message }) => message.text)).toEqual(['Book'])
  })

  test('V1-OP-36 V1-OP-37 V1-OP-39 V1-CONV-57 only an approval approves, once, and closing undoes nothing', async () => {
    const { user, page, id, approve } = await createProposal()
    const operation = getOperation(page)
    expect(operation).toMatchObject({ terms: { price: 90 } })
    await user.send(id, { text: 'I approve', data: createApproval(operation) })
    await user.readWhenIdle(id)
    expect(room.bookings).toEqual([])
    expect(last(await approve())).toMatchObject({ role: 'company', text: 'Booked.', data: { price: 90 } })
    expect(last(await approve()).text).toBe('Booked.')
    await user.postAction(id, 'close')
    expect(room.bookings).toHaveLength(1)
    expect(await host.kit.readOperation(fixture.site, operation.operation_id)).toMatchObject({ state: 'succeeded' })
  })

  test('V1-OP-36 V1-OP-21 changed terms come as a new revision, and nothing is done', async () => {
    const { page, approve } = await createProposal()
    room.price = 120
    const revised = getOperation(await approve())
    expect([revised, room.bookings]).toMatchObject([
      { operation_id: getOperation(page).operation_id, terms: { price: 120 } },
      [],
    ])
    expect(last(await approve(revised)).data).toEqual({ price: 120 })
  })

  test('V1-OP-38 a decline comes in a later message', async () => {
    const { page, approve } = await createProposal()
    room.decline = { reason: 'Please call us.' }
    const { operation_id, revision } = getOperation(page)
    const { operations } = last(await approve()).extensions
    expect([operations, room.bookings]).toEqual([{ declined: { operation_id, revision, ...room.decline } }, []])
  })

  test('V1-OP-19 an approval is valid only in its own conversation', async () => {
    const { user, page, approve } = await createProposal()
    const other = await user.begin()
    expect(last(await approve(getOperation(page), other.id)).text).toMatch(/matches nothing/)
    expect(room.bookings).toEqual([])
  })

  test('V1-OP-3 V1-CONV-19 a read that does not declare operations gets the summary alone', async () => {
    const { user, id } = await createProposal()
    const plain = last((await user.read(id, '', { headers: { 'poppy-extensions': '"links";v="1"' } })).body)
    expect([plain.text, plain.extensions]).toEqual(['Book the Loft for EUR 90', undefined])
  })

  test('an approval that waits in the queue is ignored after the user signs out', async () => {
    const { user, page, id } = await createProposal()
    const { promise: unblocked, resolve: unblock } = Promise.withResolvers()
    fixture.respond = () => unblocked
    await user.send(id, 'Wait')
    await user.send(id, approval(getOperation(page)))
    await user.revoke()
    unblock()
    await waitUntil(async () => expect((await fixture.desk.get(id)).working).toBe(false))
    expect([room.bookings, (await fixture.desk.get(id)).messages.at(-1).text]).toEqual([
      [],
      expect.stringMatching(/sign in/),
    ])
  })

  test('V1-OP-28 an operation that outlasts its turn is not reported as failed, and its result follows', async () => {
    const { user, page, id } = await createProposal()
    const timeout = spyOnTimers('setTimeout', 120_000)
    const { promise: unblocked, resolve: unblock } = Promise.withResolvers()
    room.delay = () => unblocked
    await user.send(id, approval(getOperation(page)))
    await waitUntil(() => expect(room.bookings).toHaveLength(1))
    await timeout.fire()
    expect(last(await user.readWhenIdle(id)).text).toMatch(/not known yet/)
    unblock()
    await waitUntil(async () => expect(last(await user.readWhenIdle(id)).text).toBe('Booked.'))
  })

  test("a model's tool may propose while its text streams", async () => {
    fixture.respond = ({ say, propose }) => {
      async function* write() {
        yield `See ${await propose(bookRoom, {})}`
      }
      return say(write())
    }
    const { page } = await createProposal()
    expect(getTexts(page)).toEqual(['Book', `See ${getOperation(page).operation_id}`, 'Book the Loft for EUR 90'])
  })

  test('the staff may propose, and the approval is processed while they respond', async () => {
    const { user, id, approve } = await createProposal()
    await user.postAction(id, 'handoff')
    await fixture.desk.join(id, { id: 'sam' })
    room.price = 70
    const operationId = await fixture.desk.propose(id, bookRoom, {})
    const operation = getOperation(await user.readWhenIdle(id))
    expect(operation.operation_id).toBe(operationId)
    expect(last(await approve(operation))).toMatchObject({ text: 'Booked.', data: { price: 70 } })
  })

  test.for(['0.1', '1.0'])(
    'V1-OP-3 in %s, a proposal requires its scope, the extension and an operation that accepts the input',
    async (version) => {
      const user = await createDeclaringClient(version)
      const scope = version === '0.1' ? 'poppy:write' : 'write'
      expect(filterEvents(await user.begin('Book'), 'authorization')).toMatchObject([{ scope }])
      const unable = await fixture.createConversationClient(version)
      await unable.signIn()
      expect(getTexts(await unable.begin('Book'))).toEqual(['Book', expect.stringMatching(/cannot pass on/)])
      await user.signIn()
      room.taken = true
      expect(last(await user.begin('Book'))).toMatchObject({ text: 'Déjà prise.', data: { error: 'room_taken' } })
      expect(fixture.failures).toEqual([])
    },
  )
})
