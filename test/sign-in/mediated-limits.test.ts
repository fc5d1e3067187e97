import { describe, expect, test, vi } from 'vitest'
import { hosts } from '../support/hosts.ts'
import { advanceClock } from '../support/site.ts'
import { createUserV1, createUserV01, versions } from '../support/wire-agent.ts'
import {
  COMPLETE,
  countOutcomes,
  createMediatedHooks,
  createMemberId,
  getOutcome,
  LIMITED,
  OUTCOMES,
  runConcurrently,
  submitCredentials,
  submitPassword,
} from './mediated-support.ts'
import { MAIN_HOST, useSiteFixture } from './support.ts'

describe.each(hosts)('D01-MED-3 D01-SEC-9 attempts at mediated sign-in on $name', (host) => {
  const { signIn, checks, outbox } = createMediatedHooks()
  const fixture = useSiteFixture(host, { signIn })
  const startMediatedSite = (options) => fixture.start({ signIn: createMediatedHooks(options).signIn })

  /** Test agents share one domain, but a vetted agent has its own counter. */
  async function vettedUser(testSite, newUser = createUserV1) {
    const user = fixture.createUser(newUser, testSite)
    await testSite.site.agents.vet(user.agent.id)
    return user
  }

  test.each(versions)(
    'checks five of many concurrent incorrect passwords, then none for an hour, in $version',
    async (protocol) => {
      advanceClock(0)
      const [user, member] = [fixture.createUser(protocol.newUser), createMemberId()]
      await user.start()
      expect(countOutcomes(await runConcurrently(8, () => submitPassword(user, member)))).toEqual({
        [OUTCOMES[protocol.version].FAILED]: 5,
        [LIMITED]: 3,
      })
      advanceClock(3599)
      const rejected = await submitCredentials(user, member)
      expect([getOutcome(rejected), rejected.headers.get('retry-after')]).toEqual([LIMITED, '1'])
      expect(checks.filter((check) => check.member === member)).toHaveLength(5)
      advanceClock(2)
      await user.start()
      expect(getOutcome(await submitCredentials(user, member))).toBe(COMPLETE)
    },
  )

  test('limits a domain that tries many accounts from many addresses, and exempts a vetted agent', async () => {
    const testSite = await fixture.start({
      signIn: createMediatedHooks({ limits: { mediatedAgentFailures: 2 } }).signIn,
      development: true,
      before: ({ app }) =>
        host.family === 'koa' ? Object.assign(app.native, { proxy: true }) : app.native.set('trust proxy', true),
    })
    const sendFromAddress = (address, user = fixture.createUser(createUserV1, testSite)) =>
      submitCredentials(user, createMemberId('nobody'), { scope: 'read' }, { headers: { 'x-forwarded-for': address } })
    expect(countOutcomes(await runConcurrently(3, (index) => sendFromAddress(`203.0.113.${index}`)))).toEqual({
      '400 invalid_grant': 2,
      [LIMITED]: 1,
    })
    expect((await testSite.events('limit.exceeded')).at(-1).limit).toBe('mediatedAgentFailures')
    const vetted = await vettedUser(testSite)
    expect(countOutcomes(await runConcurrently(3, () => sendFromAddress('203.0.113.0', vetted)))).toEqual({
      '400 invalid_grant': 3,
    })
  })

  if (host !== MAIN_HOST) return

  test('counts an unknown account like an existing one, across name variants, versions and agents of one domain', async () => {
    const names = [
      'zoe@mail.example',
      ' ZOE@Mail.Example ',
      'z.oe@mail.example',
      'zoë+1@mail.example',
      'ｚoe@mail.example',
    ]
    const testSite = await startMediatedSite({})
    const newUser = (createVersionedUser = createUserV1) => fixture.createUser(createVersionedUser, testSite)
    for (const name of names) expect(getOutcome(await submitPassword(newUser(), name))).toBe('400 invalid_grant')
    expect(getOutcome(await submitPassword(newUser(createUserV01), '00zoe@mail.example'))).toBe(LIMITED)
    expect(getOutcome(await submitPassword(newUser(), 'zoe2@mail.example'))).toBe('400 invalid_grant')
  })

  test('correct credentials also count towards agentSignInsPerMinute', async () => {
    const user = fixture.createUser(createUserV1, await startMediatedSite({ limits: { agentSignInsPerMinute: 1 } }))
    expect(getOutcome(await submitCredentials(user, createMemberId()))).toBe(COMPLETE)
    expect(getOutcome(await submitCredentials(user, createMemberId()))).toBe(LIMITED)
  })

  test('correct credentials neither consume an attempt nor reset the counter', async () => {
    const [user, member] = [fixture.createUser(), createMemberId()]
    await runConcurrently(4, () => submitPassword(user, member))
    for (const _ of [1, 2]) expect(getOutcome(await submitCredentials(user, member))).toBe(COMPLETE)
    expect(countOutcomes(await runConcurrently(2, () => submitPassword(user, member)))).toEqual({
      '400 invalid_grant': 1,
      [LIMITED]: 1,
    })
  })

  test('one agent cannot lock an account for other agents, but four can', async () => {
    const testSite = await startMediatedSite({ limits: { mediatedAccountFailures: 1 } })
    const [first, second, third, fourth, legitimate] = await runConcurrently(5, () => vettedUser(testSite))
    const member = createMemberId()
    await runConcurrently(5, () => submitPassword(first, member))
    await Promise.all([submitPassword(second, member), submitPassword(third, member)])
    expect(getOutcome(await submitCredentials(legitimate, member))).toBe(COMPLETE)
    await submitPassword(fourth, member)
    expect(getOutcome(await submitCredentials(legitimate, member))).toBe(LIMITED)

    const user = await vettedUser(testSite, createUserV01)
    await user.start()
    expect(countOutcomes(await runConcurrently(5, () => submitPassword(user, createMemberId())))).toEqual({
      '200 failed': 4,
      [LIMITED]: 1,
    })
    expect(getOutcome(await submitCredentials(createUserV01(user.agent, testSite), createMemberId()))).toBe(COMPLETE)
  })

  test('unvetted domains cannot lock an account for a vetted agent', async () => {
    const testSite = await startMediatedSite({ limits: { mediatedAccountFailures: 1 } })
    const [member, user] = [createMemberId(), fixture.createUser(createUserV1, testSite)]
    const { getStatus } = testSite.site.policy
    // Test agents share one domain, so this agent gets a different domain key for each attempt.
    vi.spyOn(testSite.site.policy, 'getStatus').mockImplementation((id) => ({
      ...getStatus.call(testSite.site.policy, id),
      domainKey: createMemberId(),
    }))
    expect(countOutcomes(await runConcurrently(5, () => submitPassword(user, member)))).toEqual({
      '400 invalid_grant': 4,
      [LIMITED]: 1,
    })
    expect(getOutcome(await submitCredentials(await vettedUser(testSite), member))).toBe(COMPLETE)
  })

  test('limits an address that uses several domains', async () => {
    const testSite = await startMediatedSite({ limits: { mediatedAgentFailures: 1 } })
    expect(getOutcome(await submitPassword(fixture.createUser(createUserV1, testSite), createMemberId()))).toBe(
      '400 invalid_grant',
    )
    const origin = fixture.agents.url.replace('127.0.0.1', 'localhost')
    expect(
      getOutcome(await submitPassword(fixture.createUser(createUserV1, testSite, { origin }), createMemberId())),
    ).toBe(LIMITED)
  })

  test("counts by the site's accountKey, and delays a failure by at least mediatedFailureMs", async () => {
    const accountKey = async ({ member }) => (member === 'ada@mail.example' ? 'ada' : member)
    const testSite = await startMediatedSite({
      accountKey,
      limits: { mediatedAccountFailures: 1, mediatedFailureMs: 150 },
    })
    const user = fixture.createUser(createUserV1, testSite)
    const startedAt = performance.now()
    expect(getOutcome(await submitPassword(user, 'ada'))).toBe('400 invalid_grant')
    expect(performance.now() - startedAt).toBeGreaterThan(140)
    expect(getOutcome(await submitPassword(user, 'ada@mail.example'))).toBe(LIMITED)
  })

  test('sends at most five codes per hour to one account, across all agents', async () => {
    const member = createMemberId('coded')
    for (const _ of [1, 2, 3, 4, 5])
      expect(getOutcome(await submitCredentials(fixture.createUser(), member))).toBe('400 code_required')
    expect(getOutcome(await submitCredentials(await vettedUser(fixture.testSite), member))).toBe(LIMITED)
    expect(outbox.filter(({ account }) => account === member)).toHaveLength(5)
  })
})
