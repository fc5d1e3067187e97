// A site whose assistant repeats what it is told.
import { setTimeout as sleep } from 'node:timers/promises'
import { redisStore } from 'poppy-kit/redis'
import { connectRedis } from '../../../test/support/redis.ts'
import { createApplication } from './host.ts'
import { seedSignIn } from './seed.ts'

export async function start(url, { host = 'express', redis, origin = url }) {
  const kit = await import(`poppy-kit/${host}`)
  const site = kit.createSite({
    development: true,
    name: 'Rooms',
    origin,
    scopes: { 'poppy:read': 'See your bookings' },
    store: redis ? redisStore(connectRedis(redis), { deadlineMs: 30_000 }) : kit.memoryStore(),
    limits: { storeTimeoutMs: 30_000 },
    actAs() {},
  })
  let responseCount = 0
  async function respond({ message, say }) {
    await say(`Re: ${message.text}`)
    responseCount++
  }
  const listener = createApplication(host, [
    kit.tokenEndpoint(site),
    kit.conversations(site, { description: 'Rooms', respond }),
  ])
  const desk = kit.staffDesk(site)
  await site.ready()

  async function fill(id, count) {
    for (let n = 0; n < count; n++) await desk.followUp(id, 'The Loft is free on Friday morning.')
  }

  return {
    listener,
    commands: {
      signIn: (users) => Promise.all(users.map((user) => seedSignIn(site, user))),
      fill: (ids, count) => Promise.all(ids.map((id) => fill(id, count))),
      async awaitAnswers(count) {
        while (responseCount < count) await sleep(2)
        responseCount = 0
      },
    },
  }
}
