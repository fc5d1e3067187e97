import { assertSameContent, type ContractCases, waitUntil } from './store-contract-helpers.ts'

export const watchCases: ContractCases = {
  async 'watchers on every handle receive their own channel, in order'({ store, other, key }) {
    const localMessages: string[] = []
    const remoteMessages: string[] = []
    await store.watch(key('channel'), (message) => localMessages.push(message))
    await other.watch(key('channel'), (message) => remoteMessages.push(message))
    await store.notify(key('channel2'), 'unrelated')
    const messages = ['', 'é😀\n"', 'x'.repeat(65_536), ...Array.from({ length: 50 }, (_, n) => `${n}`)]
    for (const message of messages.slice(0, 20)) await store.notify(key('channel'), message)
    await Promise.all(messages.slice(20).map((message) => store.notify(key('channel'), message)))
    await waitUntil(() => Math.min(localMessages.length, remoteMessages.length) >= messages.length, 'every message')
    assertSameContent(localMessages, messages)
    assertSameContent(remoteMessages, messages)
  },

  async 'a stopped watcher receives no more messages, and other watchers continue'({ store, other, key }) {
    const received: string[] = []
    const stop = await other.watch(key('channel'), (message) => received.push(`stopped ${message}`))
    await other.watch(key('channel'), (message) => received.push(message))
    stop()
    stop()
    await store.notify(key('channel'), 'hello')
    await waitUntil(() => received.includes('hello'), 'the message')
    assertSameContent(received, ['hello'])
  },

  async 'a channel can be watched again immediately after its last watcher stopped'({ store, other, key }) {
    for (const sent of ['1', '2', '3']) {
      const received: string[] = []
      const stop = await other.watch(key('channel'), (message) => received.push(message))
      await store.notify(key('channel'), sent)
      await waitUntil(() => received.length > 0, `message ${sent}`)
      assertSameContent(received, [sent])
      stop()
    }
  },

  async 'a thousand channels can be watched concurrently'({ store, other, key }) {
    const channels = Array.from({ length: 1000 }, (_, n) => key('channel', `${n}`))
    const received = new Map<string, string>()
    await Promise.all(channels.map((channel) => other.watch(channel, (message) => received.set(channel, message))))
    await Promise.all(channels.map((channel) => store.notify(channel, channel)))
    await waitUntil(() => received.size === channels.length, 'every channel')
    assertSameContent([...received.values()], [...received.keys()])
  },
}
