import Router from '@koa/router'
import * as fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { hosts } from '../support/hosts.ts'
import { sendWithNodeHttp } from '../support/node-http.ts'
import { useSite } from '../support/suite.ts'
import { createDescription, requireScopes } from './support.ts'

const { constantFrom, record, array, boolean, oneof } = fc

/** From the most literal to the least. */
const SEGMENTS = ['me', 'Me', 'a.b', 'constructor', '{}.json', '{}.{}', '{}-{}', 'v{}', '{}']
const VALUES = [
  'me',
  'ME',
  '7',
  'a.b',
  'a.',
  'a-',
  'x.json',
  '%6De',
  'a%2Fb',
  '%2e',
  '..',
  '__proto__',
  'v',
  '%',
  'a;b',
]
const SCOPES = { s0: 'Zero', s1: 'One', s2: 'Two' }
const SCOPE_SETS = [['s0'], ['s1'], ['s0', 's1'], ['s0', 's1', 's2']]

const operation = record({
  method: constantFrom('GET', 'GET', 'GET', 'HEAD', 'POST'),
  segments: array(oneof(constantFrom(...SEGMENTS), constantFrom('me', '{}')), { minLength: 1, maxLength: 2 }),
  end: constantFrom('', '', '', '/'),
  scope: constantFrom('s0', 's0', 's1', 's1', 's2', 'open', 'closed'),
})
const MANGLES = {
  none: (path) => path,
  upper: (path) => path.toUpperCase(),
  slash: (path) => (path.endsWith('/') ? path.slice(0, -1) : `${path}/`),
  doubled: (path) => `/${path}`,
  escaped: (path) => path.replace(/[a-z.]/i, (char) => `%${char.charCodeAt(0).toString(16)}`),
  query: (path) => `${path}?a=/me`,
}
const call = record({
  operationIndex: fc.nat(),
  head: constantFrom(false, false, true),
  values: array(constantFrom(...VALUES), { minLength: 4, maxLength: 4 }),
  mangle: oneof(fc.constant('none'), constantFrom(...Object.keys(MANGLES))),
  userIndex: fc.nat(SCOPE_SETS.length - 1),
})
const api = record({
  operations: fc.uniqueArray(operation, {
    minLength: 4,
    maxLength: 9,
    selector: (operation) => `${operation.method}${getShape(operation)}`,
  }),
  sensitive: boolean(),
  strict: boolean(),
  literalsFirst: boolean(),
  calls: array(call, { minLength: 14, maxLength: 14 }),
})

function getShape({ segments, end }) {
  return `/${segments.join('/')}${end}`
}
function fillTemplate(operation, value) {
  let count = 0
  return getShape(operation).replaceAll('{}', () => value(count++))
}
const rank = ({ segments }) => segments.map((segment) => SEGMENTS.indexOf(segment)).join('')

/** The host's own router, with a route for each operation. Each handler reports its operation and account in a header. */
function createRouter(host, base, { operations, sensitive, strict, literalsFirst }) {
  const isExpress = host.family === 'express'
  const router = isExpress
    ? host.framework.Router({ caseSensitive: sensitive, strict })
    : new Router({ sensitive, strict })
  for (const operation of literalsFirst ? operations.toSorted((a, b) => rank(a).localeCompare(rank(b))) : operations) {
    router[operation.method.toLowerCase()](base + fillTemplate(operation, (index) => `:p${index}`), (request, res) => {
      const account = request.user ?? host.getCaller(request).account
      ;(isExpress ? res : request).set('ran', JSON.stringify({ ...operation, account }))
      if (isExpress) res.end()
      else request.body = ''
    })
  }
  return isExpress ? router : router.routes()
}

// test/integration/fuzz/long.stress.ts searches for longer.
describe.each(hosts.map((host, seed) => ({ ...host, seed })))('on $name', (host) => {
  let stack
  let runCount = 0
  const suite = useSite(
    host,
    ({ app, site, kit }) =>
      app.use(
        kit.tokenEndpoint(site),
        (...parameters) => stack[0](...parameters),
        (...parameters) => stack[1](...parameters),
      ),
    { scopes: SCOPES },
  )

  test('whatever handler the real router chooses has the account only with its own scope', async () => {
    const { url, site } = suite.testSite
    const agent = suite.agents.addAgent()
    const users = SCOPE_SETS.map(() => suite.v1(undefined, agent))
    for (const [index, user] of users.entries()) await user.signIn('ada', SCOPE_SETS[index])
    const prototypeBefore = Object.getOwnPropertyNames(Object.prototype)
    const outcomeCounts = { granted: 0, anonymous: 0, rejected: 0 }

    const property = fc.asyncProperty(api, async (api) => {
      const { operations, literalsFirst } = api
      const getSecurity = (scope) =>
        ({ open: { security: [] }, closed: requireScopes() })[scope] ?? requireScopes(scope)
      const labelled = operations.map((operation) => [
        `${operation.method} ${fillTemplate(operation, (index) => `{p${index}}`)}`,
        getSecurity(operation.scope),
      ])
      const document = createDescription(
        { ...Object.fromEntries(labelled), 'PUT /always': {} },
        { servers: [{ url: '/api' }] },
      )
      stack = [
        host.kit.openApiGuard(site, { document, literalsFirst, name: `run${runCount++}` }),
        createRouter(host, '/api', api),
      ]

      for (const { operationIndex, head, values, mangle, userIndex } of api.calls) {
        const targetOperation = operations[operationIndex % operations.length]
        const method = head ? 'HEAD' : targetOperation.method
        const target = `/api${MANGLES[mangle](fillTemplate(targetOperation, (index) => values[index]))}`
        const response = await sendWithNodeHttp(url + target, {
          method,
          headers: users[userIndex].createAuthHeaders(method, url + target),
        })
        const ran = JSON.parse(response.headers.get('ran'))
        expect(response.status).toBeLessThan(500)
        if (ran?.account) expect(SCOPE_SETS[userIndex], `${method} ${target} ran ${getShape(ran)}`).toContain(ran.scope)
        outcomeCounts[ran ? (ran.account ? 'granted' : 'anonymous') : 'rejected']++
      }
    })
    await fc.assert(property, { seed: host.seed, endOnFailure: true, numRuns: Number(process.env.ROUTER_RUNS ?? 8) })

    // A guard that granted nothing would also satisfy the property.
    expect(Math.min(...Object.values(outcomeCounts)), JSON.stringify(outcomeCounts)).toBeGreaterThan(4)
    expect(Object.getOwnPropertyNames(Object.prototype)).toEqual(prototypeBefore)
  })
})
