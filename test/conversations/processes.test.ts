// This process is one of the two. processes.stress.ts covers both directions, Redis, races and a crash.
import { fileStore } from 'poppy-kit/file-store'
import { expect, onTestFinished, test } from 'vitest'
import { hosts } from '../support/hosts.ts'
import { startSite } from '../support/site.ts'
import { origin } from '../support/site-processes.ts'
import { kill } from '../support/stores.ts'
import { createStoreDirectory } from '../support/two-processes.ts'
import { startAgentHost } from '../support/wire-agent.ts'
import { startProcess } from './processes.ts'
import { createConversationClient, getTexts } from './support.ts'

test('a message posted to one process reaches a stream on another, on LMDB and behind compression', async () => {
  const store = await createStoreDirectory()
  const agents = await startAgentHost()
  const respond = ({ message, say }) => say(`Re: ${message.text}`)
  const here = await startSite(
    hosts[3],
    ({ app, site, kit }) =>
      app.use(kit.tokenEndpoint(site), kit.conversations(site, { description: 'Rooms', respond })),
    { origin, store: fileStore(store.directory), limits: { storeTimeoutMs: 30_000 } },
  )
  const there = await startProcess('express', store)
  onTestFinished(() => Promise.all([kill(there.child), here.close(), agents.close()]).finally(store.stop))

  const user = await createConversationClient('1.0', agents.addAgent(), here)
  const { id } = await user.begin()
  const stream = await user.stream(id, { url: there.url, headers: { 'accept-encoding': 'gzip' } })
  await stream.waitForText('Re: Hello')
  await user.send(id, 'Again')
  await stream.waitForText('Re: Again')
  expect(getTexts({ events: stream.events() })).toEqual(['Hello', 'Re: Hello', 'Again', 'Re: Again'])
})
