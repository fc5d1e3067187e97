// An agent written from the wire contract. Every JWT takes `{ header, claims, key }`, to break one thing at a time.
import { randomUUID } from 'node:crypto'
import { listen } from './hosts.ts'
import { createKey, hash, now, signJwt } from './jws.ts'
import { send } from './site.ts'

export const JWT_BEARER = 'urn:ietf:params:oauth:grant-type:jwt-bearer'

/** A loopback server for any number of agents' documents. */
export async function startAgentHost() {
  const served = new Map()
  const fetches = []
  const { url, close } = await listen((request, response) => {
    const path = request.url.split('?')[0]
    const document = served.get(path)
    fetches.push(path)
    if (typeof document === 'function') return document(request, response)
    response.writeHead(document ? 200 : 404, { 'content-type': 'application/json' }).end(JSON.stringify(document ?? {}))
  })

  function addAgent({ alg = 'ES256', origin = url, base = `/${randomUUID()}`, metadata: overrides = {} } = {}) {
    const key = createKey(alg)
    const id = `${origin}${base}/client.json`
    const redirectUri = `${origin}${base}/back`
    const metadata = {
      client_id: id,
      client_name: 'Errand',
      jwks_uri: `${origin}${base}/keys.json`,
      redirect_uris: [redirectUri],
      token_endpoint_auth_method: 'private_key_jwt',
      ...overrides,
    }
    const jwks = { keys: [{ ...key.jwk, kid: key.kid, alg }] }
    /** Replaces one of the agent's files with a JSON value or a request listener. */
    const serve = (file, response) => served.set(`${base}/${file}`, response)
    serve('client.json', metadata)
    serve('keys.json', jwks)
    serve('back', { arrived: true })
    const agent = {
      id,
      key,
      metadata,
      jwks,
      redirectUri,
      serve,
      countFetches: (file) => fetches.filter((path) => path === `${base}/${file}`).length,
      sign: (claims, { header, key: signer = agent.key, ...more } = {}) =>
        signJwt(
          signer,
          { kid: agent.key.kid, ...header },
          { iss: id, iat: now(), exp: now() + 60, jti: randomUUID(), ...claims, ...more.claims },
        ),
      /** The three form fields of `private_key_jwt`. */
      clientAuth: (aud, breaking?) => ({
        client_id: id,
        client_assertion_type: 'urn:ietf:params:oauth:client-assertion-type:jwt-bearer',
        client_assertion: agent.sign({ sub: id, aud }, breaking),
      }),
    }
    return agent
  }
  return { url, addAgent, close }
}

export function createDpopProof(key, method, url, token?, { header, claims, key: signer = key } = {}) {
  const bound = { htm: method, htu: url.split('?')[0], ath: token && hash(token) }
  return signJwt(
    signer,
    { typ: 'dpop+jwt', jwk: key.jwk, ...header },
    { jti: randomUUID(), iat: now(), ...bound, ...claims },
  )
}

/** What the users of both versions share. `testSite` is what `startSite` returned. */
function baseUser(agent, testSite, version) {
  const { site } = testSite
  const user = {
    version,
    agent,
    http: testSite.http ?? send,
    sub: randomUUID(),
    dpopKey: createKey(),
    /** The last successful token response, with the refresh token kept from earlier ones. */
    tokens: undefined,
    tokenUrl: site.urls.issuerEndpoint('token'),
    /** Public URLs are signed, and requests go to the test's own server, whatever the configured origin is. */
    local: (url) => testSite.url + url.slice(new URL(url).origin.length + site.urls.proxyPrefix.length),

    /** A token request. `proof: false` sends none; `proof` and `client` otherwise break the proof and the assertion. */
    async token(form, { proof = user.dpop, client, headers } = {}) {
      const dpop = proof ? createDpopProof(user.dpopKey, 'POST', user.tokenUrl, undefined, proof) : undefined
      const audience = version === '0.1' ? user.tokenUrl : site.urls.issuer
      const response = await user.http(user.local(user.tokenUrl), {
        form: { ...agent.clientAuth(audience, client), ...form },
        headers: { dpop, ...headers },
      })
      if (response.status === 200) user.tokens = { refresh_token: user.tokens?.refresh_token, ...response.body }
      return response
    },
    refresh: (form?, breaking?) =>
      user.token(
        {
          grant_type: 'refresh_token',
          refresh_token: user.tokens?.refresh_token,
          session_id: user.tokens?.session_id,
          ...form,
        },
        breaking,
      ),
    revoke: (token = user.tokens.refresh_token, client?) =>
      user.http(user.local(site.urls.issuerEndpoint('revoke')), {
        form: { ...agent.clientAuth(site.urls.issuer, client), token },
      }),

    /** Signs in at the real token endpoint, from an approval made in place of the consent page. */
    async signIn(account = 'ada', scopes = ['poppy:read', 'poppy:write'], form = {}) {
      if (version === '0.1' && !user.tokens) await user.start()
      site.hooks.grantTypes.set('approved', {
        findPendingGrant: (request) => site.grants.get(request.form.get('code')),
      })
      const grant = await site.grants.approve({
        method: 'direct',
        agent: { id: agent.id, name: agent.metadata.client_name, keyless: !agent.metadata.jwks_uri },
        agentStatus: await site.policy.requireAllowed(agent.id),
        account,
        scopes: new Map(scopes.map((scope) => [scope, site.scopes.toWireScope(scope, version)])),
        versions: site.versions,
        ttlMs: 60_000,
      })
      return user.token({ grant_type: 'approved', code: grant.id, session_id: user.tokens?.session_id, ...form })
    },

    /** The credentials for one request. `token: null` sends none. */
    createAuthHeaders(
      method,
      url,
      { token = user.tokens?.access_token, scheme = user.tokens?.token_type, proof = scheme === 'DPoP', ...more } = {},
    ) {
      return {
        authorization: token ? `${scheme} ${token}` : undefined,
        dpop: token && proof ? createDpopProof(user.dpopKey, method, url, token, proof) : undefined,
        ...user.sessionHeaders?.(method, url, token, more),
      }
    },
    /** Calls a path of the site. Takes the options of `send` and of `createAuthHeaders`. */
    call(path, { token, scheme, proof, session, delegation, ...init } = {}) {
      const method = init.method ?? (init.json || init.form || init.body ? 'POST' : 'GET')
      const credentials = user.createAuthHeaders(method, site.urls.publicUrl(path), {
        token,
        scheme,
        proof,
        session,
        delegation,
      })
      return user.http(testSite.url + path, { ...init, method, headers: { ...credentials, ...init.headers } })
    },
  }
  return user
}

/** One user of an agent that speaks draft 0.1. Begin with `start()` or `signIn()`. */
export function createUserV01(agent, testSite) {
  const user = baseUser(agent, testSite, '0.1')
  const browserUrl = testSite.site.urls.endpoint('browser')
  return Object.assign(user, {
    dpop: true,
    assertion: (breaking?) => agent.sign({ sub: user.sub, aud: user.tokenUrl }, breaking),
    start: (form?, breaking?) =>
      user.token({ grant_type: JWT_BEARER, assertion: user.assertion(breaking?.assertion), ...form }, breaking),
    browserAssertion: (breaking = {}) =>
      agent.sign(
        {
          sub: user.sub,
          aud: browserUrl,
          session_id: user.tokens.session_id,
          return_to: testSite.site.urls.publicUrl('/'),
        },
        { ...breaking, header: { typ: 'poppy-browser+jwt', ...breaking.header } },
      ),
    /** Joins a browser. The response's `cookie` is what that browser then sends. */
    join: async ({ headers, ...breaking } = {}) =>
      withCookie(
        await user.http(user.local(browserUrl), { form: { assertion: user.browserAssertion(breaking) }, headers }),
      ),
  })
}

/** One user of an agent that speaks 1.0. With `dpop`, its tokens are bound. */
export function createUserV1(agent, testSite, { dpop = false, extensions = undefined } = {}) {
  const user = baseUser(agent, testSite, '1.0')
  const joinPath = testSite.site.urls.path('join')
  let delegation
  return Object.assign(user, {
    dpop,
    sid: randomUUID(),
    delegatedKey: createKey(),
    start: async () => {},
    delegate: (breaking = {}) =>
      agent.sign(
        { exp: now() + 3600, cnf: { jwk: user.delegatedKey.jwk } },
        { ...breaking, header: { typ: 'poppy-delegation+jwt', ...breaking.header } },
      ),
    sessionHeaders(method, url, token, { session = {}, ...breaking } = {}) {
      if (!delegation || JSON.parse(Buffer.from(delegation.split('.')[1], 'base64url')).exp <= now())
        delegation = user.delegate()
      const poppy_dlg = breaking.delegation ? user.delegate(breaking.delegation) : delegation
      const jwt = signJwt(
        session.key ?? user.delegatedKey,
        { typ: 'poppy-session+jwt', kid: user.delegatedKey.thumbprint, poppy_dlg, ...session.header },
        {
          iss: agent.id,
          aud: testSite.site.identifier,
          sub: user.sub,
          sid: user.sid,
          htm: method,
          htu: url.split('?')[0],
          iat: now(),
          jti: randomUUID(),
          ath: token ? hash(token) : undefined,
          ...session.claims,
        },
      )
      return { 'poppy-session': jwt, 'poppy-version': '1.0', 'poppy-extensions': extensions }
    },
    async openJoinPage(headers?) {
      const page = await user.http(testSite.url + joinPath, { headers })
      return {
        ...page,
        code: /name="code"[^>]*value="([^"]+)"/.exec(page.text)?.[1],
        cookie: page.cookies[0]?.split(';')[0],
      }
    },
    authorizeJoin: (code, options?) => user.call(`${joinPath}/authorize`, { json: { code }, ...options }),
    submitJoin: async (code, cookie) =>
      withCookie(await user.http(testSite.url + joinPath, { form: { code }, headers: { cookie } })),
    /** All three steps. The response's `cookie` is what that browser then sends. */
    async join({ headers = {}, ...options } = {}) {
      const { code, cookie } = await user.openJoinPage(headers)
      await user.authorizeJoin(code, options)
      return user.submitJoin(code, [cookie, headers.cookie].filter(Boolean).join('; '))
    },
  })
}

/** For `describe.each(versions)('in $version', ({ newUser }) => …)`. */
export const versions = [
  { version: '0.1', newUser: createUserV01 },
  { version: '1.0', newUser: createUserV1 },
]

function withCookie(response) {
  return {
    ...response,
    cookie: response.cookies.find((cookie) => cookie.startsWith('__Host-poppy_session='))?.split(';')[0],
  }
}
