import { describe, expect, onTestFinished, test } from 'vitest'
import { useSite } from '../../conversations/support.ts'
import { createUserBrowser } from '../../support/consent.ts'
import { hosts } from '../../support/hosts.ts'
import { startSite } from '../../support/site.ts'
import { waitUntil } from '../../support/wait.ts'

describe.each(hosts)('the account name on $name', (host) => {
  const user = { id: 'u1', name: 'Ada', email: 'ada@example.com' }
  test.each([
    ['ada@example.com', { findUser: () => user }, {}],
    ['Ada', { findUser: () => ({ ...user, email: null }) }, {}],
    ['u1', { findUser: () => ({ name: { first: 'Ada' } }) }, {}],
    ['Dr Ada', { findUser: () => user, getDisplayName: ({ name }) => `Dr ${name}` }, {}],
    ['from signIn', { findUser: () => user }, { accountName: () => 'from signIn' }],
  ])('is "%s"', async (expected, presetOptions, signInOptions) => {
    const testSite = await startSite(
      host,
      ({ app, site, kit }) => {
        app.use(host.middleware((request) => void Object.assign(request, { session: { userId: 'u1' } })))
        app.use(kit.tokenEndpoint(site), kit.signIn(site, { loginUrl: '/login', ...signInOptions }))
      },
      host.kit.sessionLogin({ idKey: 'userId', ...presetOptions }),
    )
    onTestFinished(testSite.close)
    expect((await createUserBrowser().open(`${testSite.url}/poppy/agents`)).text).toContain(
      `your account, ${expected}.`,
    )
  })
})

describe.each(hosts)('the account check without a request on $name', (host) => {
  const states = new Map()
  function findUser(id) {
    if (states.get(id) === 'failing') throw new Error('The database is unavailable.')
    return states.get(id) !== 'banned' && { id }
  }
  const usePreset = (findUser) => useSite(host, { site: host.kit.sessionLogin({ idKey: 'userId', findUser }) })
  async function signIn(fixture, account) {
    states.delete(account)
    const user = await fixture.createConversationClient('1.0')
    await user.signIn(account)
    return user
  }
  const fixture = usePreset(findUser)

  test.each(['banned', 'failing'])('staff cannot use an account while its lookup is %s', async (state) => {
    const { id } = await (await signIn(fixture, state)).begin()
    expect(await fixture.desk.requireScope(id, 'poppy:read')).toBe(state)
    states.set(state, state)
    await expect(fixture.desk.requireScope(id, 'poppy:read')).rejects.toMatchObject({ name: 'ScopeNeededError' })
    states.delete(state)
    expect(await fixture.desk.requireScope(id, 'poppy:read')).toBe(state)
  })

  test('neither a running nor a queued turn gets an account that was just banned', async () => {
    const user = await signIn(fixture, 'queued')
    const { promise: unblocked, resolve: unblock } = Promise.withResolvers()
    const accounts = []
    fixture.respond = async ({ requireScope }) => {
      await unblocked
      accounts.push(await requireScope('poppy:read'))
    }
    const id = (await user.open('Running')).body.conversation_id
    await user.send(id, 'Queued')
    states.set('queued', 'banned')
    unblock()
    await waitUntil(async () => expect((await fixture.desk.get(id)).working).toBe(false))
    expect([accounts, fixture.turns.at(-1).caller.account]).toEqual([[], undefined])
  })

  describe.each([
    ['a declared parameter', (id, request) => Object.hasOwn(request, 'res') && { id }],
    ['rest parameters', (...args) => args[1].headers.host && { id: args[0] }],
    ['optional chaining', (...args) => args[1]?.headers?.host && { id: args[0] }],
  ])('a findUser that reads the request through %s', (_name, findUserByRequest) => {
    const requestFixture = usePreset(findUserByRequest)
    test('leaves the account usable', async () => {
      const { id } = await (await signIn(requestFixture, 'ada')).begin()
      expect(await requestFixture.desk.requireScope(id, 'poppy:read')).toBe('ada')
    })
  })
})
