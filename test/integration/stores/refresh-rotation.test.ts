import { memoryStore } from 'poppy-kit/express'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { hosts } from '../../support/hosts.ts'
import { send } from '../../support/site.ts'
import { startFullSite } from '../formats/full-site.ts'
import { getRecordKind, observeStore } from '../formats/observed-store.ts'
import {
  approveConsent,
  createAuthorization,
  createRedemption,
  expectStatus,
  getAuthorizeUrl,
  requestPublicClientToken,
} from '../formats/requests.ts'

const store = observeStore(memoryStore())
let company
beforeAll(async () => {
  company = await startFullSite(hosts[1], store)
})
afterAll(() => company.close())

/** Returns a public client and the refresh tokens from its sign-in and `rotations` refreshes. */
async function rotateRefreshToken(account, rotations) {
  const user = company.user(account, '1.0', { of: 'desk' })
  const code = await approveConsent(
    company.person(`who=${account}`),
    getAuthorizeUrl(company, createAuthorization(user)),
  )
  const tokens = [(await requestPublicClientToken(company, user, createRedemption(user, code))).body.refresh_token]
  const refresh = (refresh_token) =>
    requestPublicClientToken(company, user, { grant_type: 'refresh_token', refresh_token })
  while (tokens.length <= rotations) tokens.push((await expectStatus(200, refresh(tokens.at(-1)))).body.refresh_token)
  return { user, tokens, refresh }
}

test('repeated refreshes by a public client add no long-lived record', async () => {
  const count = () => [...store.entries.values()].filter(({ key }) => getRecordKind(key) === 'refresh').length
  const before = count()
  const { tokens } = await rotateRefreshToken('ada', 10)
  expect([new Set(tokens).size, count() - before]).toEqual([11, 1])
})

test('the next refresh token cannot be derived, and a forged one does not revoke the sign-in', async () => {
  const [{ tokens, refresh }, other] = [await rotateRefreshToken('bo', 2), await rotateRefreshToken('cy', 2)]
  const [first, , proof] = tokens[1].split('.')
  const current = tokens[2].split('.')[2]
  const forgeries = [
    `2.${proof}`,
    `2.${other.tokens[2].split('.')[2]}`,
    `02.${current}`,
    `2.${current}.`,
    '2',
    '0',
    'NaN.',
    '',
  ]
  for (const forged of forgeries) expect((await refresh(`${first}.${forged}`)).body.error, forged).toBe('invalid_grant')
  await expectStatus(200, refresh(tokens[2]))
})

test.each([0, 1, 2])('revoking refresh token %i of three revokes the sign-in', async (generation) => {
  const { user, tokens, refresh } = await rotateRefreshToken('di', 2)
  const form = { client_id: user.agent.id, token: tokens[generation] }
  await expectStatus(200, send(`${company.main.url}/poppy/revoke`, { form }))
  await expectStatus(400, refresh(tokens[2]))
})
