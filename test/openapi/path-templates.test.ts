import { describe, expect, test } from 'vitest'
import { useGuardedSites } from '../route-guard/support.ts'
import { hosts } from '../support/hosts.ts'
import { sendRaw } from '../support/raw-request.ts'
import { matchError } from '../support/suite.ts'
import { createDescription, READ, requireScopes, summarizeResponse, WRITE } from './support.ts'

describe.each(hosts)('openApiGuard on $name', (host) => {
  const startGuardedSite = useGuardedSites(host)
  const startWithOperations = (operations, options?, scopes?) =>
    startGuardedSite(
      (kit, site) => kit.openApiGuard(site, { document: createDescription(operations), ...options }),
      scopes,
    )

  test.each([
    ['/{id}.pdf', { type: 'integer' }, '/7.pdf', '/.pdf'],
    ['/{id}', { type: ['number', 'null'] }, '/7.5', '/seven'],
    ['/{id}', { type: 'string' }, '/loft', '/loft/7'],
    ['/{id}-{page}', {}, '/7-1', '/771'],
    ['/v{id}', {}, '/v1', '/x1'],
    ['/{id}{page}.pdf', {}, '/71.pdf', '/71.txt'],
  ])('%s with the schema %j matches %s, and not %s', async (template, schema, matchingPath, otherPath) => {
    const parameters = [{ name: 'id', in: 'path', required: true, schema }]
    const { user } = await startWithOperations({ [`GET ${template}`]: { ...requireScopes(READ), parameters } })
    expect([await user.call(matchingPath), await user.call(otherPath)].map(summarizeResponse)).toEqual([
      'ada',
      'anonymous',
    ])
  })

  test.each(['..', '%2E'])('the dot segment %s is not the value of a parameter', async (segment) => {
    const { user, testSite } = await startWithOperations({ 'GET /rooms/{id}/photos': requireScopes(READ) })
    const path = `/rooms/${segment}/photos`
    expect(
      await sendRaw(testSite.url, path, { headers: user.createAuthHeaders('GET', testSite.url + path) }),
    ).toMatchObject(matchError(400, 'invalid_request', /exactly/))
  })

  test('a Session JWT for a resolved path is not valid for the path with dot segments', async () => {
    const { user, testSite } = await startWithOperations({ 'GET /rooms': requireScopes(READ) })
    const headers = user.createAuthHeaders('GET', `${testSite.url}/rooms`)
    expect(await sendRaw(testSite.url, '/admin/../rooms', { headers })).toMatchObject({
      body: { error_description: expect.stringMatching(/htu/) },
    })
  })

  test('an operation whose scope is mapped to false is closed', async () => {
    const { user } = await startWithOperations(
      { 'GET /a': requireScopes('admin'), 'GET /b': requireScopes(READ) },
      { scopeMap: { admin: false } },
    )
    expect(await user.call('/a')).toMatchObject(matchError(403, 'access_denied', /closed to agents/))
  })

  test('the challenge names the first requirement with the fewest missing scopes', async () => {
    const security = [{ oauth: [READ, WRITE] }, { oauth: ['invoices'] }]
    const { user } = await startWithOperations({ 'GET /a': { security } }, {}, [READ])
    expect((await user.call('/a')).challenge).toContain('scope="read write"')
  })

  test("a browser's own login needs no scope", async () => {
    const { callWithOwnLogin } = await startWithOperations({ 'GET /a': requireScopes(READ) })
    expect((await callWithOwnLogin('/a')).body.user).toBe('bea')
  })

  test('later middleware cannot override the method of a request that has the account', async () => {
    const { user } = await startWithOperations({ 'POST /a': requireScopes(WRITE) })
    const getStatus = async (verb) => (await user.call('/a', { json: {}, headers: { 'x-verb': verb } })).status
    expect([await getStatus('POST'), await getStatus('DELETE')]).toEqual([200, 400])
  })
})
