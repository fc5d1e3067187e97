import { memoryStore } from 'poppy-kit/express'
import { expect, onTestFinished, test } from 'vitest'
import { approveOperation, proposeOperation, sendMessage } from '../../operations/requests.ts'
import { submitCredentials, submitOneTimeCode } from '../../sign-in/mediated-support.ts'
import { postAsAgent } from '../../sign-in/support.ts'
import { hosts } from '../../support/hosts.ts'
import { advanceClock } from '../../support/site.ts'
import { fill } from '../../support/stores.ts'
import { createSignedInUser } from '../formats/full-run.ts'
import { startFullSite } from '../formats/full-site.ts'
import * as requests from '../formats/requests.ts'

const {
  approveConsent,
  expectStatus,
  requestPublicClientToken,
  createAuthorization,
  getAuthorizeUrl,
  browse,
  createRedemption,
  readTranscript,
} = requests

test('when untrusted clients have filled 90% of the store, vetted agents are still served', async () => {
  const store = memoryStore({ maxEntries: 3000 })
  const company = await startFullSite(hosts[1], store)
  onTestFinished(company.close)
  // A user's share of so small a store would be a few records.
  company.site.limits.storeBytes = 2 ** 30
  await company.site.agents.vet('agents.example')
  const [older, newer] = [
    await createSignedInUser(company, 'ada', '0.1'),
    await createSignedInUser(company, 'ada', '1.0'),
  ]
  const { cookie } = await newer.join()
  const [publicClient, userBrowser] = [company.user('ada', '1.0', { of: 'desk' }), company.person('who=ada')]
  const code = await approveConsent(userBrowser, getAuthorizeUrl(company, createAuthorization(publicClient)))
  const { refresh_token } = (
    await requestPublicClientToken(company, publicClient, createRedemption(publicClient, code))
  ).body

  // Makes each record's last-use time stale, so that it is written again.
  advanceClock(120)
  await fill((n) => store.write([{ key: `{${n}}`, value: '' }]))
  await expectStatus(200, browse(company, cookie, '/cart?add=Loft'))
  await expectStatus(200, older.refresh())
  await expectStatus(
    200,
    requestPublicClientToken(company, publicClient, { grant_type: 'refresh_token', refresh_token }),
  )
  await expectStatus(200, approveOperation(newer, { name: 'Loft' }, await proposeOperation(newer, { name: 'Loft' })))
  const { conversation_id } = (await sendMessage(newer, undefined, { text: 'Hello' })).body
  expect(await readTranscript(company, newer, conversation_id)).toHaveLength(2)
  const { request_uri } = (await postAsAgent(newer, company.main, 'par', createAuthorization(newer))).body
  const pushed = await approveConsent(userBrowser, getAuthorizeUrl(company, { client_id: newer.agent.id, request_uri }))
  await expectStatus(200, newer.token(createRedemption(newer, pushed)))
  await expectStatus(
    200,
    submitOneTimeCode(newer, await submitCredentials(newer, 'coded-ada'), company.getSentCode('coded-ada')),
  )
  await expectStatus(303, older.join())
  expect(await company.main.events('store.failed')).toEqual([])
})
