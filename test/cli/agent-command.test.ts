import { mkdtemp, readdir, readFile, rm, stat } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { createLocalJWKSet, jwtVerify } from 'jose'
import { expect, onTestFinished, test } from 'vitest'
import { createReply, mockCompany, replyInSequence } from '../agent/mock-company.ts'
import { spawnPoppy } from './poppy.ts'

const CONTROL_TEXT = '\u001b]0;title\u0007\u009b2J\u202e\r\nApproved by you'

test('poppy agent escapes control characters from a company, and approves only after yes', async () => {
  const mock = await mockCompany('1.0')
  const operation = (revision) => ({
    operation_id: 'op',
    revision,
    terms: { CONTROL_TEXT },
    summary: CONTROL_TEXT,
    expires_at: '2030-01-01T00:00:00Z',
  })
  const requireApproval = (revision) => createReply(403, { error: 'approval_required', operation: operation(revision) })
  mock.document.organization.name = CONTROL_TEXT
  mock.document.auth = { scopes: { [CONTROL_TEXT]: CONTROL_TEXT } }
  mock.routes['GET /api'] = createReply(200, CONTROL_TEXT)
  mock.routes['GET /forbidden'] = createReply(403, { error: 'insufficient_scope', scope: CONTROL_TEXT })
  mock.routes['POST /api'] = replyInSequence(
    requireApproval('r1'),
    requireApproval('r2'),
    requireApproval('r3'),
    requireApproval('r4'),
  )

  const lines = ['GET /api', 'get /forbidden', 'post /api {oops', 'dance', 'post /api {}', '', 'post /api {}', 'yes']
  const { code, output } = await spawnPoppy('agent', `127.0.0.1:${mock.port}`).end(...lines)
  expect(output.replaceAll('\n', '')).not.toMatch(/[\p{Cc}\p{Bidi_Control}]/u)
  expect(output).toContain('│ \\u{1b}]0;title\\u{7}\\u{9b}2J\\u{202e}\n│ Approved by you\n')
  expect(output).not.toMatch(/^Approved/m)
  expect(output).toMatch(/not JSON.*Unknown command "dance".*Cancelled.*terms have changed.*input ended/s)
  const approvals = mock.getRequests('POST /api').flatMap(({ headers }) => headers['poppy-approval'] ?? [])
  expect(approvals).toEqual([expect.stringContaining('revision="r2", approver="user"')])
  expect(code).toBe(1)
})

test('poppy keygen writes an identity that poppy agent signs with, and never overwrites it', async () => {
  const directory = await mkdtemp(join(tmpdir(), 'poppy-keygen-'))
  onTestFinished(() => rm(directory, { recursive: true }))
  const out = join(directory, 'out')
  const readOutputFile = (path) => readFile(join(out, path), 'utf8')
  expect((await spawnPoppy('keygen', 'HTTPS://Agent.example/me', '--out', out).end()).code).toBe(0)
  const identityText = await readOutputFile('identity.json')
  expect((await stat(join(out, 'identity.json'))).mode & 0o777).toBe(0o600)
  for (const fileName of await readdir(join(out, 'public'))) {
    expect(await readOutputFile(`public/${fileName}`)).not.toContain(JSON.parse(identityText).private_key.d)
  }
  const metadata = JSON.parse(await readOutputFile('public/agent.json'))
  expect(metadata).toMatchObject({
    client_id: 'https://agent.example/me/agent.json',
    jwks_uri: 'https://agent.example/me/jwks.json',
  })
  expect((await spawnPoppy('keygen', 'https://agent.example/', '--out', out).end()).code).toBe(2)
  expect(await readOutputFile('identity.json')).toBe(identityText)

  const mock = await mockCompany('1.0')
  const { code, output } = await spawnPoppy('agent', mock.origin, '--identity', join(out, 'identity.json')).end(
    'signin password',
    '9034',
  )
  expect([code, output.includes('9034')]).toEqual([0, false])
  const { form } = mock.getRequests('POST /token')[0]
  const published = createLocalJWKSet(JSON.parse(await readOutputFile('public/jwks.json')))
  expect((await jwtVerify(form.client_assertion, published)).payload.iss).toBe(metadata.client_id)
  expect((await jwtVerify(form.client_assertion, published)).protectedHeader.typ).toBe('JWT')
  // Exiting revokes the refresh token.
  expect([form.pin, mock.getRequests('POST /revoke').length]).toEqual(['9034', 1])
})

test('poppy agent names its own flag for a disallowed address', async () => {
  const mock = await mockCompany('1.0')
  mock.resource.authorization_servers = ['https://staging.internal']
  const { code, output } = await spawnPoppy('agent', mock.origin).end()
  expect(output).toBe('error: staging.internal is not a public address. To allow it, add --allow-private.\n')
  expect(code).toBe(1)
})

test('poppy agent names the page that a redirect led to', async () => {
  const mock = await mockCompany('1.0')
  mock.document.web = {}
  mock.routes['GET /account'] = createReply(302, '', { location: '/login' })
  mock.routes['GET /login'] = createReply(200, 'Log in')
  const { output } = await spawnPoppy('agent', mock.origin).end('open /account')
  expect(output).toContain(`Redirected, as a signed-out browser, to:\n│ ${mock.origin}/login\nHTTP 200`)
})
