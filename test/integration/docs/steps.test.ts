import { rmSync } from 'node:fs'
import { createAgent, hostIdentity } from 'poppy-kit/agent/node'
import { describe, expect, onTestFinished, test } from 'vitest'
import { formatReport } from '../../../packages/cli/src/check/report-text.ts'
import { createTempDirectory, findFiles, parseCodeBlocks, readText } from '../../../tools/docs/pages.ts'
import { checkLoopbackSite, getProblems } from '../../cli/support.ts'
import { createUserBrowser, submitConsent } from '../../support/consent.ts'
import { listen } from '../../support/hosts.ts'
import { createStepSite } from './step-site.ts'

const steps = findFiles('docs/steps/*.md')

/** A page without a Koa sample serves Koa too, with the import changed. */
function getHostBlocks(page, host) {
  const text = readText(page)
  const hasHostSample = text.includes(`poppy-kit/${host}'`)
  return parseCodeBlocks(page, hasHostSample ? text : text.replaceAll("poppy-kit/express'", `poppy-kit/${host}'`))
}

async function startAtStep(host, page) {
  const directory = createTempDirectory()
  const { server, url, close } = await listen()
  const blocks = steps.slice(0, steps.indexOf(page) + 1).flatMap((each) => getHostBlocks(each, host))
  const { site, listener } = await createStepSite(host, blocks, directory, url)
  server.on('request', listener)
  onTestFinished(async () => {
    await Promise.all([site.close(), close()])
    rmSync(directory, { recursive: true })
  })
  return url
}

test('the manual has seven steps', () => {
  expect(steps).toHaveLength(7)
})

describe.each(['express', 'koa'])('on %s', (host) => {
  test.each(steps)('the lines up to %s give the check that it shows', async (page) => {
    const report = await checkLoopbackSite(await startAtStep(host, page))
    const shown = parseCodeBlocks(page).find(({ language }) => language === 'text')
    expect(formatReport(report, false)).toContain(shown.code.trimEnd())
    expect(getProblems(report).filter(({ result }) => result !== 'skipped')).toEqual([])
  })

  test.each(['0.1', '1.0'])('with all the lines, a %s agent reaches the account as the pages say', async (version) => {
    const url = await startAtStep(host, steps.at(-1))
    const identity = await hostIdentity()
    onTestFinished(identity.close)
    const company = await createAgent({ identity, allow: { loopback: true, anyPath: true } }).discover(url, { version })
    const session = await company.session('user')
    const { code, scopes } = await session.fetch('/bookings').catch((error) => error)
    expect(code).toBe('sign_in_required')

    const browser = createUserBrowser()
    await browser.open(`${url}/login`)
    const signIn = await session.signInDirect({ scopes })
    await signIn.finish((await submitConsent(signIn.url, { browser })).location)
    for (const path of ['/bookings', '/api/bookings']) {
      expect(await (await session.fetch(path)).json()).toEqual({ of: 'ada' })
      expect((await browser.open(url + path)).body).toEqual({ of: 'ada' })
    }
    const rejection = await session.fetch('/account').catch((error) => error)
    expect(rejection.status).toBe(403)

    const conversation = await session.startConversation('How many bookings do I have?')
    for await (const event of conversation.stream()) {
      if (JSON.stringify(event).includes('You have 2 bookings.')) return
    }
    expect.unreachable('The assistant did not respond.')
  })
})
