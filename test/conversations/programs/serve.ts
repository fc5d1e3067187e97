// One process of a site with conversations, behind compression. It reports its port, and then runs `commands`.

import { once } from 'node:events'
import { openStore } from '../../support/open-store.ts'

const { family, origin, directory, address } = JSON.parse(process.argv[2])
const kit = await import(`poppy-kit/${family}`)
const { default: Framework } = await import(family)
const { default: compress } = await import(family === 'koa' ? 'koa-compress' : 'compression')

const { store } = await openStore({ address, directory, deadlineMs: 30_000 })
const site = kit.createSite({ name: 'Rooms', origin, store, limits: { storeTimeoutMs: 30_000 } })
const desk = kit.staffDesk(site)
const watched = []
let release = () => {}

async function* streamSlowly(text) {
  yield `${family} `
  await new Promise((resolve) => {
    release = resolve
  })
  yield text
}

const app = new Framework()
app.use(compress({ threshold: 0 }))
app.use(kit.tokenEndpoint(site))
app.use(
  kit.conversations(site, {
    description: 'Rooms and bookings',
    staff: true,
    // The long heartbeat interval prevents a heartbeat from masking a lost notification.
    limits: { heartbeatMs: 600_000, waitSeconds: 600 },
    respond: ({ message: { text }, attempt, say }) =>
      say(text === 'Slowly' && attempt === 1 ? streamSlowly('at last') : `Re: ${text}`),
  }),
)
await site.ready()
await desk.watch((id) => watched.push(id))
const server = app.listen(0, '127.0.0.1')
await once(server, 'listening')

const commands = {
  ...desk,
  watched: () => watched,
  release: () => release(),
  advanceClock(seconds) {
    const { now } = Date
    Date.now = () => now() + seconds * 1000
  },
}
process.on('message', async ([name, ...parameters]) => process.send({ result: await commands[name](...parameters) }))
process.on('disconnect', () => process.exit(1))
process.send(server.address().port)
