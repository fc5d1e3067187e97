import { memoryStore } from 'poppy-kit'
import { BROWSER_SCOPE, createAgent, hostIdentity } from 'poppy-kit/agent/node'
import { onTestFinished } from 'vitest'
import { startSite as startExpress } from '../../../examples/rooms-express/src/app.ts'
import { startSite as startKoa } from '../../../examples/rooms-koa/src/app.ts'
import { GUEST } from '../../../examples/rooms-shared/src/site/index.ts'
import { ScriptedBrowser } from '../../../examples/tour/src/scripted-browser.ts'

export { GUEST, getFutureDate, PASSWORD, STAFF } from '../../../examples/rooms-shared/src/site/index.ts'
export { ScriptedBrowser }

export const examples = [
  { name: 'Express', start: startExpress },
  { name: 'Koa', start: startKoa },
]
export const VERSIONS = ['0.1', '1.0']

/** An example for one test. */
export async function startExample(start, options = {}) {
  const example = await start({ store: memoryStore(), databasePath: ':memory:', ...options })
  onTestFinished(example.close)
  return example
}

/** A Session of a new agent, for one test. */
export async function startSession(url, version = '1.0', name = 'Errand') {
  const identity = await hostIdentity({ name })
  onTestFinished(identity.close)
  const company = await createAgent({ identity, allow: { loopback: true, anyPath: true } }).discover(url, { version })
  return Object.assign(await company.session('user'), { agentId: identity.clientId })
}

export const requestAllScopes = (session) =>
  session.signInDirect({ scopes: [...new Set([...session.company.scopes.map(({ name }) => name), BROWSER_SCOPE])] })

export async function signIn(url, session, { user = GUEST, choice = {} } = {}) {
  const request = await requestAllScopes(session)
  const browser = new ScriptedBrowser(url, user)
  await browser.openPage(request.url)
  await browser.clickButton('decision=allow', choice)
  await request.finish(browser.url)
}

export async function startSignedInSession(url, version?, options?) {
  const session = await startSession(url, version)
  await signIn(url, session, options)
  return session
}

export const catchError = (call) =>
  call.then(
    () => Promise.reject(new Error('Expected the call to reject.')),
    (error) => error,
  )

/** Returns the rooms that the Session's user has booked. */
export const getBookedRooms = async (session) =>
  (await (await session.fetch('/api/bookings')).json()).map(({ room }) => room)

/** Books through the checkout page, and returns the browser at the resulting page. */
export async function bookRoom(url, room, date, user = GUEST) {
  const browser = new ScriptedBrowser(url, user)
  await browser.openPage(`/checkout?room=${room}&date=${date}`)
  await browser.clickButton('Confirm booking')
  return browser
}
