import { subtle } from 'node:crypto'
import * as client from 'openid-client'
import { describe, expect, test } from 'vitest'
import { submitConsent } from '../support/consent.ts'
import { hosts } from '../support/hosts.ts'
import { createUserV1, createUserV01, JWT_BEARER } from '../support/wire-agent.ts'
import { useSiteFixture } from './support.ts'

describe.each(hosts)('openid-client, unmodified, on $name', (host) => {
  const fixture = useSiteFixture(host, { tokenEndpoint: { nonces: true } })

  /** openid-client performs the OAuth flows. `user` only signs Poppy's Session assertions and headers. */
  async function discover(version, bound) {
    const user = fixture.createUser(version === '0.1' ? createUserV01 : createUserV1)
    const { id, key } = user.agent
    const pkcs8 = key.privateKey.export({ type: 'pkcs8', format: 'der' })
    const signer = await subtle.importKey('pkcs8', pkcs8, { name: 'ECDSA', namedCurve: 'P-256' }, false, ['sign'])
    const { auth } = await (await fetch(`${fixture.testSite.url}/.well-known/poppy.json`)).json()
    const config = await client.discovery(
      new URL(auth.issuer),
      id,
      {},
      client.PrivateKeyJwt({ key: signer, kid: key.kid }),
      {
        algorithm: 'oauth2',
        execute: [client.allowInsecureRequests],
      },
    )
    const options = bound ? { DPoP: client.getDPoPHandle(config, await client.randomDPoPKeyPair()) } : {}
    const started =
      version === '0.1' &&
      (await client.genericGrantRequest(config, JWT_BEARER, { assertion: user.assertion() }, options))
    const session = started ? { session_id: started.session_id } : {}

    async function call({ access_token }, method = 'GET') {
      const url = new URL(`${fixture.testSite.url}/bookings`)
      const signed = Object.entries(user.sessionHeaders?.(method, url.href, access_token) ?? {})
      const headers = new Headers(signed.filter(([, value]) => value))
      return (await client.fetchProtectedResource(config, access_token, url, method, null, headers, options)).json()
    }
    async function signIn(buildUrl) {
      const [pkceCodeVerifier, state] = [client.randomPKCECodeVerifier(), client.randomState()]
      const parameters = {
        redirect_uri: user.agent.redirectUri,
        scope: version === '0.1' ? 'poppy:read poppy:write' : 'read write',
        code_challenge: await client.calculatePKCECodeChallenge(pkceCodeVerifier),
        code_challenge_method: 'S256',
        state,
      }
      const callback = new URL((await submitConsent(await buildUrl(config, parameters, options))).location)
      return client.authorizationCodeGrant(
        config,
        callback,
        { pkceCodeVerifier, expectedState: state },
        session,
        options,
      )
    }
    return { config, options, session, call, signIn }
  }

  const challenged = (error) => ({
    cause: expect.arrayContaining([expect.objectContaining({ parameters: expect.objectContaining({ error }) })]),
  })

  describe.each([
    { version: '0.1', type: 'dpop', read: 'poppy:read' },
    { version: '1.0', type: 'dpop', read: 'read' },
    { version: '1.0', type: 'bearer', read: 'read' },
  ])('in $version with $type tokens', ({ version, type, read }) => {
    const asAda = { user: 'ada', caller: { version } }

    test('completes discovery, the code flow, API calls, a downscoped refresh and revocation', async () => {
      const { config, options, session, call, signIn } = await discover(version, type === 'dpop')
      const tokens = await signIn(client.buildAuthorizationUrl)
      expect(tokens.token_type).toBe(type)
      expect(await call(tokens, 'POST')).toMatchObject(asAda)

      const refresh = () => client.refreshTokenGrant(config, tokens.refresh_token, { ...session, scope: read }, options)
      const narrowed = await refresh()
      expect(await call(narrowed)).toMatchObject(asAda)
      await expect(call(narrowed, 'POST')).rejects.toMatchObject(challenged('insufficient_scope'))

      await client.tokenRevocation(config, tokens.refresh_token, { token_type_hint: 'refresh_token' })
      await expect(call(narrowed)).rejects.toMatchObject(challenged('invalid_token'))
      await expect(refresh()).rejects.toMatchObject({ error: 'invalid_grant' })
    })

    test('V1-DIRECT-5 completes a pushed request', async () => {
      const { call, signIn } = await discover(version, type === 'dpop')
      expect(await call(await signIn(client.buildAuthorizationUrlWithPAR))).toMatchObject(asAda)
    })

    test('D01-DEVICE-4 V1-DEVICE-4 completes Device sign-in', async () => {
      const { config, options, session, call } = await discover(version, type === 'dpop')
      const device = await client.initiateDeviceAuthorization(config, { scope: read })
      await submitConsent(device.verification_uri_complete)
      // The library sleeps for the interval before its first poll.
      const tokens = await client.pollDeviceAuthorizationGrant(config, { ...device, interval: 0.001 }, session, options)
      expect(await call(tokens)).toMatchObject(asAda)
    })
  })
})
