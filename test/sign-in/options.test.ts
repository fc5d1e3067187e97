import { createSite, memoryStore, signIn, tokenEndpoint } from 'poppy-kit/express'
import { expect, test } from 'vitest'
import { hosts } from '../support/hosts.ts'
import { createMediatedHooks, FIELDS } from './mediated-support.ts'

const createTestSite = (options?) =>
  createSite({ name: 'Rooms', origin: 'https://rooms.example', store: memoryStore(), currentAccount() {}, ...options })
const loginUrl = '/login'
const withMediated = (extra) => ({ loginUrl, mediated: { ...createMediatedHooks().signIn.mediated, ...extra } })
const withField = (name, secret = true) => withMediated({ fields: [...FIELDS, { name, label: 'More', secret }] })

test.each([
  ['store_required', { store: undefined }, { loginUrl }],
  ['current_account_required', { currentAccount: undefined }, { loginUrl }],
  ['login_url_required', {}, undefined],
  ['login_conflict', {}, { loginUrl, login() {} }],
  ['no_sign_in_type', {}, { loginUrl, direct: false, device: false }],
  ['unknown_scope', {}, { loginUrl, device: { scopes: ['admin'] } }],
  ['invalid_url', {}, { loginUrl: 'login' }],
  ['invalid_url', {}, { consentUrl: 'http://app.rooms.example/' }],
  ['invalid_option', {}, { loginURL: loginUrl }],
  ['invalid_option', {}, { loginUrl, direct: { par: true } }],
  ['invalid_option', {}, { loginUrl, limits: { pollSeconds: 0 } }],
  ['invalid_option', {}, { loginUrl, mediated: true }],
  ['invalid_option', {}, withMediated({ check: undefined })],
  ['invalid_option', {}, withMediated({ fields: [] })],
  ['invalid_option', {}, withMediated({ scopes: undefined })],
  ['invalid_option', {}, withField('user[pin]')],
  ['unknown_scope', {}, withMediated({ scopes: ['admin'] })],
  ['invalid_field_name', {}, withField('password')],
  ['account_key_required', {}, withField('surname', false)],
  ['send_code_required', {}, withMediated({ sendCode: undefined })],
  [
    'send_code_required',
    {},
    { ...withMediated({ sendCode: undefined, needsCode: undefined }), direct: false, device: false },
  ],
])('signIn fails at start with %s (case %#)', async (code, siteOptions, options) => {
  const site = createTestSite(siteOptions)
  expect(() => signIn(site, options)).toThrow(expect.objectContaining({ name: 'ConfigError', code }))
  await site.close()
})

test.each(hosts)('V1-MED-4 on $name, a mediated field cannot take a name that OAuth uses', async ({ kit }) => {
  const site = createTestSite()
  for (const name of [
    'grant_type',
    'scope',
    'resource',
    'client_id',
    'client_assertion',
    'sign_in_id',
    'one_time_code',
  ]) {
    expect(() => kit.signIn(site, withField(name))).toThrow(expect.objectContaining({ code: 'invalid_field_name' }))
  }
  await site.close()
})

test('the browser scope in mediated sign-in needs browserSession', async () => {
  const site = createTestSite()
  tokenEndpoint(site)
  signIn(site, withMediated({ scopes: ['poppy:read', 'poppy:browser-sign-in'] }))
  await expect(site.ready()).rejects.toThrow(/needs browserSession/)
  await site.close()
})

test('V1-MED-3 signIn needs tokenEndpoint', async () => {
  const site = createTestSite()
  signIn(site, { loginUrl })
  await expect(site.ready()).rejects.toMatchObject({ code: 'missing_step' })
  await site.close()
})

test('V1-SIGNIN-2 Device sign-in offers an irreversible scope only if device.scopes lists it', async () => {
  const pay = { description: 'Pay', changes: 'irreversible', personalData: false }
  async function offered(scopes, device?) {
    const site = createTestSite({ scopes })
    signIn(site, { loginUrl, device })
    await site.close()
    return site.registry.getMetadata(site.urls.origin)['0.1'].auth.device?.scopes
  }
  expect(await offered({ look: 'Look', pay })).toEqual(['look'])
  expect(await offered({ pay })).toBeUndefined()
  expect(await offered({ look: 'Look', pay }, { scopes: ['pay'] })).toEqual(['pay'])
})
