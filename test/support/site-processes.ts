import { randomUUID } from 'node:crypto'
import { createSite } from 'poppy-kit/express'
import { createDirectRequest, createUserBrowser, getRedirectParams, parseForm } from './consent.ts'
import { kill, nextMessage, runProgram } from './stores.ts'

/** The public origin in agents' proofs, as behind a load balancer. Requests go to each process's own port. */
export const origin = 'http://rooms.localhost'
const site = createSite({ name: 'Rooms', origin })

/** Starts a server of programs/. The default store timeout is long enough for a loaded machine. */
export async function startProcess({ program = 'serve', ...settings }, nodeFlags?) {
  const child = runProgram(program, { origin, storeTimeoutMs: 30_000, ...settings }, nodeFlags)
  const url = `http://127.0.0.1:${await nextMessage(child)}`
  return {
    url,
    child,
    kill: () => kill(child),
    async runCommand(...command) {
      child.send(command)
      return (await nextMessage(child)).result
    },
  }
}

/** A user of wire-agent.ts whose requests go to `server`, until `user.at(another)`. */
export function userAt(server, newUser, agent, options?) {
  const testSite = { url: server.url, site }
  const user = newUser(agent, testSite, options)
  return Object.assign(user, {
    account: randomUUID(),
    at(next) {
      testSite.url = next.url
      return user
    },
    /** Approves on the consent page, and returns a function that redeems the code. */
    async consent(scope = 'poppy:read') {
      if (!user.tokens) await user.start()
      const request = createDirectRequest(user, testSite, { scope })
      const userBrowser = createUserBrowser(`login=${user.account}`)
      // Links name the public origin, so each is sent to the process instead.
      const toLocalUrl = (link) => user.local(new URL(link, origin).href)
      let page = await userBrowser.send(request.url)
      if (page.headers.has('location')) page = await userBrowser.send(toLocalUrl(page.headers.get('location')))
      const { action, fields } = parseForm(page.text)
      const { code } = getRedirectParams(
        await userBrowser.send(toLocalUrl(action), { form: [...fields, ['decision', 'allow']] }),
      )
      // Without tokens, `redeem` would await before sending, and `at` could change the target process meanwhile.
      user.tokens ??= {}
      return () => request.redeem(code)
    },
    signIn: async () => (await user.consent())(),
  })
}

/** Counts the responses by status and error code. */
export function countOutcomes(responses) {
  const counts = {}
  for (const { status, body } of responses) {
    const outcome = [status, body?.error].join(' ').trim()
    counts[outcome] = (counts[outcome] ?? 0) + 1
  }
  return counts
}
