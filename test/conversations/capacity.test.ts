import { describe, expect, test } from 'vitest'
import { StatusIndex } from '../../packages/conversations/src/storage/status-index.ts'
import { hosts } from '../support/hosts.ts'
import { times } from '../support/stores.ts'
import { echo, getTexts, useSite } from './support.ts'

describe.each(hosts)('on $name', (host) => {
  const fixture = useSite(host, { limits: { concurrentTurns: 5, heldPerProcess: 5 } })
  async function createCustomer() {
    const customer = await fixture.createConversationClient('1.0')
    await customer.signIn()
    return customer
  }

  test("slow turns of anonymous users do not delay a signed-in user's", async () => {
    const { promise: unblocked, resolve: unblock } = Promise.withResolvers()
    fixture.respond = (turn) => (turn.message.text === 'Slow' ? unblocked : echo(turn))
    const user = await fixture.createConversationClient('1.0')
    const responses = await Promise.all(times(5, () => user.open('Slow')))
    expect(getTexts(await (await createCustomer()).begin('Hello'))).toContain('You said: Hello')
    expect(fixture.turns).toHaveLength(2)
    unblock()
    for (const { body } of responses) await user.readWhenIdle(body.conversation_id)
  })

  test("anonymous users' streams leave a signed-in user of the same agent theirs", async () => {
    const [user, customer] = [await fixture.createConversationClient('1.0'), await createCustomer()]
    const [{ id }, { id: customerId }] = [await user.begin(), await customer.begin()]
    const streams = [await user.stream(id), await user.stream(id), await customer.stream(customerId)]
    expect(streams.map(({ response }) => response.status)).toEqual([200, 429, 200])
  })

  test("one domain's handoffs hide neither a signed-in user's nor another domain's", async () => {
    const statusIndex = new StatusIndex(fixture.site)
    const records = new Map()
    async function addEntry(id, domain, account?) {
      const record = {
        id,
        expiresAt: Date.now() + 1000 + records.size,
        pass: { agent: { id: `https://${domain}/` }, account },
      }
      records.set(id, {
        ...record,
        tickets: { joined: await statusIndex.add('joined', record, `${Date.now()}.entry`) },
      })
    }
    for (let index = 0; index < 20; index++) await addEntry(`flood-${index}`, 'a.example')
    await addEntry('other', 'b.example')
    await addEntry('customer', 'a.example', 'ada')
    const listed = await statusIndex.list('joined', 10, async (ids) => ids.map((id) => records.get(id)))
    expect(listed.map(({ id }) => id)).toEqual(['flood-0', 'flood-1', 'other', 'customer'])
  })
})
