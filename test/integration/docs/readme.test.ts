import { rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { createAgent, hostIdentity } from 'poppy-kit/agent/node'
import { expect, onTestFinished, test } from 'vitest'
import { createTempDirectory, parseCodeBlocks } from '../../../tools/docs/pages.ts'
import { createUserBrowser, submitConsent } from '../../support/consent.ts'
import { listen } from '../../support/hosts.ts'

test("the README's example ends in a signed-in call", async () => {
  const directory = createTempDirectory()
  const { server, url, close } = await listen()
  const { code } = parseCodeBlocks('README.md').find(({ language }) => language === 'ts')
  const file = join(directory, 'site.ts')
  writeFileSync(file, code.replace('http://localhost:3000', url).replace('app.listen(3000)', 'export { app, site }'))
  const { app, site } = await import(file)
  server.on('request', app)
  const identity = await hostIdentity()
  onTestFinished(async () => {
    await Promise.all([site.close(), close(), identity.close()])
    rmSync(directory, { recursive: true })
  })

  const company = await createAgent({ identity, allow: { loopback: true, anyPath: true } }).discover(url)
  const session = await company.session('user')
  const browser = createUserBrowser()
  await browser.open(`${url}/login`)
  const signIn = await session.signInDirect({ scopes: ['poppy:read'] })
  await signIn.finish((await submitConsent(signIn.url, { browser })).location)
  expect(await (await session.fetch('/bookings')).json()).toEqual({ user: 'ada', rooms: ['loft'] })
})
