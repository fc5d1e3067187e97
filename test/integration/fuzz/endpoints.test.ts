import * as fc from 'fast-check'
import { decodeProtectedHeader, EmbeddedJWK, importJWK, jwtVerify } from 'jose'
import { describe, expect, test } from 'vitest'
import { hosts } from '../../support/hosts.ts'
import { MARKUP, mutate, mutation, serialize, toPairs } from './mutations.ts'
import { createScenarios } from './scenarios.ts'
import { checkProperty, ORIGIN, sendLines, useFuzzedSite } from './support.ts'

const SECRETS = ['code', 'code_verifier', 'refresh_token', 'device_code', 'password', 'request']
const countPrototypeKeys = () =>
  [Object, Array, Function, String].map(({ prototype }) => Reflect.ownKeys(prototype).length)
const getValues = (properties, name) => toPairs(properties).flatMap(([key, value]) => (key === name ? [value] : []))

const sites = [
  { ...hosts[0], parsers: true, hasCustomConsent: true, quick: '1.0' },
  { ...hosts[1] },
  { ...hosts[2], parsers: true, hasCustomConsent: true },
  { ...hosts[3], quick: '0.1' },
]

// With FUZZ_SCALE, this runs every host in both versions.
describe.each(sites.filter(({ quick }) => quick || process.env.FUZZ_SCALE))('on $name', (host) => {
  const testSite = useFuzzedSite(host, host)
  const options = { clockTolerance: 30 }
  const verifyAgentJwt = (jwt) => jwtVerify(jwt, testSite.agent.key.jwk, options)
  const JOSE = [
    ['form', 'client_assertion', verifyAgentJwt],
    ['form', 'assertion', verifyAgentJwt],
    ['headers', 'dpop', (jwt) => jwtVerify(jwt, EmbeddedJWK, { ...options, typ: 'dpop+jwt' })],
    [
      'headers',
      'poppy-session',
      async (jwt) => {
        const { payload } = await verifyAgentJwt(decodeProtectedHeader(jwt).poppy_dlg)
        await jwtVerify(jwt, await importJWK(payload.cnf.jwk, 'ES256'), {
          ...options,
          audience: testSite.site.identifier,
        })
      },
    ],
  ]

  describe.each(process.env.FUZZ_SCALE ? ['0.1', '1.0'] : [host.quick])('in %s', (version) => {
    async function prepareScenario(index, choice = 0) {
      const { user, scenarios } = createScenarios(testSite, testSite.agent, version)
      const all = Object.entries(scenarios)
      const [name, [status, createRequest]] = all[index % all.length]
      return { user, name, status, validRequest: await createRequest(choice), isLast: index === all.length - 1 }
    }

    test('every request is valid before mutation', async () => {
      for (let index = 0, done = false; !done; index++) {
        const { name, status, validRequest, isLast } = await prepareScenario(index)
        const response = await sendLines(testSite, serialize(validRequest))
        expect.soft(response.status, `${name}: ${response.text.slice(-300)}`).toBe(status)
        done = isLast
      }
    })

    test('no mutation causes a 500, a hang, pollution, markup, an open redirect or an acceptance that jose rejects', async () => {
      const before = countPrototypeKeys()
      let runs = 0
      const changes = fc.oneof(fc.tuple(mutation), fc.array(mutation, { minLength: 1, maxLength: 3 }))
      await checkProperty(changes, 40, async (mutations) => {
        const { user, name, status, validRequest } = await prepareScenario(runs++, mutations[0].index)
        const getKey = (typ) =>
          ({ 'dpop+jwt': user.dpopKey, 'poppy-session+jwt': user.delegatedKey })[JSON.stringify(typ)?.slice(1, -1)] ??
          user.agent.key
        const mutant = mutations.reduce((request, change) => mutate(request, change, getKey), validRequest)
        const wire = serialize(mutant)
        const response = await sendLines(testSite, wire)
        const label = `${name}: ${JSON.stringify(wire)}`

        // The site's own parsers and routers reject by throwing an error with a status.
        expect(
          testSite.errors.splice(0).filter((error) => !(error.status < 500)),
          label,
        ).toEqual([])
        expect(response.status, label).toBeLessThan(500)
        expect(countPrototypeKeys(), label).toEqual(before)
        if (response.headers['content-type']?.includes('html')) expect(response.text, label).not.toContain(MARKUP)
        expect(new URL(response.headers.location ?? '/', ORIGIN).origin, label).toMatch(
          /^https:\/\/((.+\.)?rooms|agent)\.example$/,
        )

        const accepted = response.status === status
        if (!accepted || mutations.length > 1) return accepted
        for (const secret of SECRETS.filter((key) => validRequest.form?.[key])) {
          expect(getValues(mutant.form, secret), label).toEqual([validRequest.form[secret]])
        }
        for (const [part, field, verify] of JOSE.filter(([part, field]) => validRequest[part]?.[field])) {
          const jwt = getValues(mutant[part], field)
            .join(', ')
            .replace(/^[ \t]+|[ \t]+$/g, '')
          if (jwt) await expect(verify(jwt), `${field} of ${label}`).resolves.not.toBeNull()
        }
        return true
      })
      expect(await testSite.events('agent.unavailable')).toEqual([])
    })
  })
})
