import { readFileSync } from 'node:fs'
import { describe, expect, test, vi } from 'vitest'
import { hosts } from '../support/hosts.ts'
import { proposeRequest, useHandlerSite } from './handler-site.ts'

const readRecord = (name) =>
  JSON.parse(readFileSync(`test/integration/formats/handler-operations/${name}.json`, 'utf8'))

describe.each(hosts)("stored operations of a route's handler on $name", (host) => {
  const store = host.kit.memoryStore()
  const fixture = useHandlerSite(host, { siteOptions: { store } })

  /** Replaces a new operation with the fixture `name`. Only the id, owner and expiry are kept, which differ per run. */
  async function loadOperation(version, name) {
    const user = await fixture.startTest(version)
    using writeSpy = vi.spyOn(store, 'write')
    const proposal = await proposeRequest(user, { json: { room: 'loft', nonce: 'new' } })
    const { key, value } = writeSpy.mock.calls
      .flatMap(([changes]) => changes)
      .find(({ value }) => value?.includes(proposal.id))
    const [{ id, owner, revision }, record] = [JSON.parse(value.replace(/^v1:/, '')), readRecord(name)]
    record.revision.expiresAt = revision.expiresAt
    await store.write([{ key, value: `v1:${JSON.stringify({ ...record, id, owner })}` }])
    return proposal
  }

  test('a proposed 0.1 request is dispatched', async () => {
    const { id, approve } = await loadOperation('0.1', 'proposed-v01')
    expect((await approve()).body.state).toBe('succeeded')
    expect(fixture.calls).toMatchObject([{ id, body: { room: 'loft', nonce: 'stored' } }])
  })

  test('V1-OP-26 a recorded 1.0 response is returned', async () => {
    const { approve } = await loadOperation('1.0', 'succeeded-v1')
    expect(await approve()).toMatchObject({ status: 200, body: { reference: 'stored' } })
    expect(fixture.calls).toEqual([])
  })
})
