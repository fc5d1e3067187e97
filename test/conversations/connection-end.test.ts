import { once } from 'node:events'
import { connect, constants, createServer } from 'node:http2'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { hosts } from '../support/hosts.ts'
import { waitUntil } from '../support/wait.ts'
import { PATH, useSite } from './support.ts'

describe.each(hosts)('on $name', (host) => {
  describe.each(['0.1', '1.0'])('in %s', (version) => {
    const fixture = useSite(host)

    test('site.close() ends a long poll with an empty page before it closes the store', async () => {
      const user = await fixture.createConversationClient(version)
      const { id, cursor } = await user.begin()
      const poll = user.read(id, `?cursor=${cursor}&wait=25`)
      await fixture.waitForWatchers(1)
      // Like a store on disk or on a network, it replies in a later tick, and rejects calls once it is closed.
      const { store } = fixture.site.storage
      const [{ get }, close] = [store, vi.spyOn(store, 'close')]
      store.get = async (keys) => {
        await new Promise(setImmediate)
        if (close.mock.calls.length > 0) throw new Error('The store is closed.')
        return get(keys)
      }
      await fixture.site.close()
      expect(await poll).toMatchObject({ status: 200, body: { events: [], cursor } })
    })
  })

  // Express cannot serve HTTP/2.
  if (host.family !== 'koa') return
  const fixture = useSite(host)

  test.each([
    ['stream', '', 'text/event-stream'],
    ['long poll', '&wait=300', 'application/json'],
  ])('an HTTP/2 %s that is cancelled before its response headers is unsubscribed', async (_, query, accept) => {
    const user = await fixture.createConversationClient('1.0')
    const { id, cursor } = await user.begin()
    await fixture.waitForWatchers(0)
    const server = createServer(fixture.testSite.server.listeners('request')[0]).listen(0, '127.0.0.1')
    await once(server, 'listening')
    const client = connect(`http://127.0.0.1:${server.address().port}`)
    const { store } = fixture.site.storage
    const { admit } = store
    const cancellation = Promise.withResolvers()
    const spies = [
      vi.spyOn(store, 'watch'),
      vi.spyOn(store, 'admit').mockImplementation((...args) => cancellation.promise.then(() => admit(...args))),
    ]
    onTestFinished(() => void [client.destroy(), server.close(), spies.map((spy) => spy.mockRestore())])
    const path = `${PATH}/${id}/events`
    const headers = user.createAuthHeaders('GET', fixture.testSite.url + path)
    const stream = client.request({ ':path': `${path}?cursor=${cursor}${query}`, accept, ...headers })
    const [, response] = await once(server, 'request')
    stream.close(constants.NGHTTP2_CANCEL)
    await once(response, 'close')
    cancellation.resolve()
    await waitUntil(() => expect(store.watch).toHaveBeenCalled())
    await fixture.waitForWatchers(0)
  })
})
