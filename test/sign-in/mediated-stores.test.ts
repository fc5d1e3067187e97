import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { fileStore } from 'poppy-kit/file-store'
import { redisStore } from 'poppy-kit/redis'
import { afterAll, describe, expect, test } from 'vitest'
import { hosts } from '../support/hosts.ts'
import { connectRedis, hasRedis, startRedis } from '../support/redis.ts'
import { createUserV1 } from '../support/wire-agent.ts'
import {
  COMPLETE,
  countOutcomes,
  createMediatedHooks,
  createMemberId,
  getOutcome,
  LIMITED,
  runConcurrently,
  submitCredentials,
  submitOneTimeCode,
  submitPassword,
} from './mediated-support.ts'
import { useSiteFixture } from './support.ts'

describe('D01-MED-3 V1-MED-11 concurrent attempts have the same limit as sequential attempts', () => {
  const cleanups = []
  afterAll(async () => {
    for (const cleanup of cleanups) await cleanup()
  })
  const fixture = useSiteFixture(hosts[1])

  /** Distributes the attempts over one server per store. All servers serve the same site. */
  async function raceAttempts(stores) {
    const { signIn, getSentCode } = createMediatedHooks()
    const options = { origin: 'https://rooms.example', signIn, limits: { storeTimeoutMs: 30_000 } }
    const servers = await Promise.all(stores.map((store) => fixture.start({ ...options, store })))
    const agent = await fixture.registerAgent(servers[0])
    await Promise.all(servers.map(({ site }) => site.health()))
    const createUserAtServer = (index) => createUserV1(agent, servers[index % servers.length])
    const member = createMemberId('coded')

    const first = await submitCredentials(createUserAtServer(0), member)
    const codes = await runConcurrently(10, (index) => submitOneTimeCode(createUserAtServer(index), first, 'wrong'))
    expect(countOutcomes(codes)).toEqual({ '400 code_required': 4, '400 invalid_grant': 6 })
    expect(
      getOutcome(
        await submitOneTimeCode(
          createUserAtServer(1),
          await submitCredentials(createUserAtServer(0), member),
          getSentCode(member),
        ),
      ),
    ).toBe(COMPLETE)
    expect(
      countOutcomes(await runConcurrently(10, (index) => submitPassword(createUserAtServer(index), member))),
    ).toEqual({
      '400 invalid_grant': 5,
      [LIMITED]: 5,
    })
  }

  test('on the file store', async () => {
    const directory = mkdtempSync(join(tmpdir(), 'poppy-mediated-'))
    cleanups.push(() => rmSync(directory, { recursive: true }))
    await raceAttempts([fileStore(directory)])
  })

  test.skipIf(!hasRedis)('on two servers that share Redis', async () => {
    const redis = await startRedis()
    const clients = [connectRedis(redis.address), connectRedis(redis.address)]
    cleanups.push(...clients.map((client) => () => client.disconnect()), redis.stop)
    await raceAttempts(clients.map((client) => redisStore(client, { allowDataLoss: true })))
  })
})
