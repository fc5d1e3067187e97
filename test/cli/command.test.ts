import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { Command } from 'commander'
import { clientMetadata, generatePrivateJwk, importSigningKey, keySet } from 'poppy-kit/agent'
import { afterAll, expect, onTestFinished, test, vi } from 'vitest'
import { addCheckCommand } from '../../packages/cli/src/check/command.ts'
import { hosts, listen } from '../support/hosts.ts'
import { startSite } from '../support/site.ts'
import { mountFirstSteps } from './adoption-steps.ts'
import { spawnPoppy } from './poppy.ts'
import { editJson, startProxiedSite } from './proxy.ts'

const directory = mkdtempSync(join(tmpdir(), 'poppy-check-'))
afterAll(() => rmSync(directory, { recursive: true }))

function writeTempFile(content) {
  const path = join(directory, crypto.randomUUID())
  writeFileSync(path, content)
  return path
}

/** Runs `poppy check` in this process. Throws on a usage error. */
async function runCheckCommand(...args) {
  const program = new Command().exitOverride().configureOutput({ writeErr() {} })
  addCheckCommand(program)
  const log = vi.spyOn(console, 'log').mockImplementation(() => {})
  try {
    await program.parseAsync(['check', ...args], { from: 'user' })
    return { code: process.exitCode, output: log.mock.calls.join('\n') }
  } finally {
    log.mockRestore()
    process.exitCode = undefined
  }
}

test('poppy check prints a fault with its rule, the observed value and the fix, then the steps, and exits 1', async () => {
  const site = await startProxiedSite(mountFirstSteps(2))
  onTestFinished(site.close)
  await site.check(editJson(/authorization-server/, (metadata) => (metadata.issuer += '/')))
  const { code, output } = await spawnPoppy('check', new URL(site.url).host).end()
  expect(
    output.replaceAll(site.url, 'https://rooms.example').replace(/\d+ passed/, 'some passed'),
  ).toMatchInlineSnapshot(`
    "Skipped D01-SESSION-1 (0.1), V1-SESSION-2 (1.0)
      rule: Valid credentials are accepted, and invalid ones are rejected
      why:  Steps 1 and 2 must pass first.

    FAULT D01-DISC-6 (0.1), V1-META-6 (1.0)
      rule: The issuer publishes metadata under its own name
      seen: The company names "https://rooms.example", and the metadata's issuer is "https://rooms.example/".
      fix:  They differ by a trailing slash. Make them the same, character for character.

    Step                    Poppy 0.1       Poppy 1.0
    1. Publish discovery    done            done
    2. The OAuth server     FAULTY          FAULTY
    3. Agent Sessions       not checked     not checked
    4. Permissions          not checked     not checked
    5. APIs                 not checked     not checked
    6. The website          not checked     not checked
    7. Your own agent       not checked     not checked

    https://rooms.example: 2 faults, 0 warnings, 2 skipped, some passed (5 requests).
    "
  `)
  expect(code).toBe(1)
})

test.each([
  [[], /Expected a <url> argument or --file/],
  [['ftp://rooms.example'], /HTTPS URL/],
  [['--file', join(directory, 'none')], /cannot be read: ENOENT/],
  [['localhost:1', '--route', '/bookings'], /require --sign-in/],
  [['localhost:1', '--sign-in', '--route', 'POST https://rooms.example/'], /Expected a method, a path/],
  [['localhost:1', '--sign-in', '--route', 'POST /bookings {oops'], /Expected a method, a path/],
  [['--sign-in', '--file', directory], /cannot be used with/],
  [['--file', directory], /cannot be read: EISDIR/],
])('%j is a usage error', async (args, message) => {
  await expect(runCheckCommand(...args)).rejects.toThrow(message)
})

test('--json prints the report alone, and --identity names the agent', async () => {
  const private_key = await generatePrivateJwk()
  const key = await importSigningKey(private_key)
  const ps384_private_key = await generatePrivateJwk('PS384')
  const ps384Key = await importSigningKey(ps384_private_key)
  const host = await listen((request, response) => {
    const metadata = clientMetadata({ clientId, key }, { name: 'Mine', jwksUri: `${host.url}/jwks.json` })
    response.setHeader('content-type', 'application/json')
    response.end(JSON.stringify(request.url === '/agent.json' ? metadata : keySet(key, ps384Key)))
  })
  const clientId = `${host.url}/agent.json`
  const testSite = await startSite(hosts[3], mountFirstSteps(3), { agents: { allow: [clientId] } })
  onTestFinished(() => Promise.all([host.close(), testSite.close()]))

  const identity = writeTempFile(JSON.stringify({ client_id: clientId, private_key, ps384_private_key }))
  const { code, output } = await runCheckCommand(`${testSite.url}/any/page`, '--json', '--identity', identity)
  const sessions = { sessions: 'done' }
  expect(JSON.parse(output)).toMatchObject({
    target: testSite.url,
    ok: true,
    steps: { '0.1': sessions, '1.0': sessions },
  })
  expect([code, output.includes('eyJ')]).toEqual([0, false])
  await expect(runCheckCommand(testSite.url, '--identity', writeTempFile('{}'))).rejects.toThrow(/client_id/)
})

const DOCUMENT = JSON.stringify(
  { protocol_version: '1.0', organization: { name: 'Café', domain: 'rooms.example' }, web: {} },
  null,
  2,
)

test.each([
  ['a clean file', DOCUMENT, [], 0, /0 faults, 0 warnings, 1 skipped/],
  ['a BOM and CRLF', `\uFEFF${DOCUMENT.replaceAll('\n', '\r\n')}`, [], 0, /0 faults, 0 warnings, 1 skipped/],
  ['the site that it is for', DOCUMENT, ['Rooms.example'], 0, /0 faults/],
  ['another site', DOCUMENT, ['www.rooms.example'], 1, /Publish "www.rooms.example"/],
  ['a URL for a domain', DOCUMENT.replace('rooms', 'https://rooms'), [], 1, /no scheme or path/],
  ['Latin-1', Buffer.from(DOCUMENT, 'latin1'), [], 1, /not UTF-8/],
  ['a comment', `// Rooms\n${DOCUMENT}`, [], 1, /no comments/],
  ['an empty file', '', [], 1, /not JSON/],
])('--file with %s', async (_, content, args, code, output) => {
  const sent = vi.spyOn(globalThis, 'fetch').mockRejectedValue(new Error('--file sends nothing'))
  onTestFinished(() => sent.mockRestore())
  expect(await runCheckCommand('--file', writeTempFile(content), ...args)).toEqual({
    code,
    output: expect.stringMatching(output),
  })
  expect(sent).not.toHaveBeenCalled()
})
