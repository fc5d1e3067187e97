// The user's side of signing in, over plain HTTP.
import { randomBytes } from 'node:crypto'
import { hash } from './jws.ts'
import { send } from './site.ts'

const decodeEntities = (text) => text.replace(/&#(\d+);/g, (_, code) => String.fromCharCode(code))

/** What a browser would send for the first form in `markup`, but for the button. */
export function parseForm(markup) {
  const [, action, inside] = /<form[^>]*action="([^"]*)"[^>]*>(.*?)<\/form>/s.exec(markup) ?? []
  if (action === undefined) throw new Error(`The page has no form: ${markup.replace(/<style.*<\/style>/s, '')}`)
  const inputs = [...inside.matchAll(/<input[^>]*name="([^"]*)"[^>]*value="([^"]*)"/g)]
  return { action: decodeEntities(action), fields: inputs.map(([, name, value]) => [name, decodeEntities(value)]) }
}

/**
 * A person's browser, which keeps cookies. `cookie` is what it starts with: `login=ada` on a site from `startSite`.
 * `headers` go on every request.
 */
export function createUserBrowser(cookie = '', headers = {}) {
  const split = (pair) => pair.split(/=(.*)/s, 2)
  const jar = new Map(cookie.split('; ').filter(Boolean).map(split))
  const browser = {
    jar,
    /** One request, as `send`. The response also has its `url` and any `location`, both absolute. */
    async send(url, init = {}) {
      const cookies = [...jar].map((pair) => pair.join('=')).join('; ') || undefined
      const response = await send(url, {
        ...init,
        headers: { accept: 'text/html', cookie: cookies, ...headers, ...init.headers },
      })
      for (const [name, value] of response.cookies.map((line) => split(line.split(';')[0]))) {
        if (value) jar.set(name, value)
        else jar.delete(name)
      }
      const location = response.headers.get('location')
      return { ...response, url: String(url), location: location ? new URL(location, url).href : undefined }
    },
    /** Follows redirects for as long as they stay on the same origin. */
    async open(url, init?) {
      let response = await browser.send(url, init)
      for (let hops = 0; hops < 10 && response.location?.startsWith(`${new URL(url).origin}/`); hops++) {
        response = await browser.send(response.location)
      }
      return response
    },
    /** Submits a consent page. `scopes` are the boxes to leave ticked, and `fields` replace the hidden ones. */
    async decide(page, { decision = 'allow', scopes, fields = {}, ...init } = {}) {
      const form = parseForm(page.text)
      const kept = form.fields.filter(([name]) => !(name in fields) && !(scopes && name === 'scope'))
      const added = [...Object.entries(fields), ...(scopes ?? []).map((scope) => ['scope', scope])]
      const response = await browser.send(new URL(form.action, page.url), {
        ...init,
        form: [...kept, ...added, ['decision', decision]],
      })
      // A redirect to the agent's callback is the result. One to a page of the kit is followed.
      const isKitPage = /^(consent|device|agents)\?/.test(
        response.location?.replace(new URL('.', response.url).href, '') ?? '',
      )
      return isKitPage ? browser.open(response.location) : response
    },
  }
  return browser
}

/**
 * Opens an authorization or device link logged in, and Submits the consent page. In Direct sign-in, the response's
 * `location` is the agent's callback and `params` is its query.
 */
export async function submitConsent(url, { account = 'ada', cookie = `login=${account}`, browser, ...choice } = {}) {
  const person = browser ?? createUserBrowser(cookie)
  const response = await person.decide(await person.open(url), choice)
  return { ...response, params: getRedirectParams(response) }
}

export const getRedirectParams = ({ location }) =>
  location ? Object.fromEntries(new URL(location).searchParams) : undefined

/** A Direct sign-in by a user from `wire-agent.ts`. `overrides` replace parameters, and `undefined` leaves one out. */
export function createDirectRequest(user, testSite, overrides = {}) {
  const verifier = randomBytes(32).toString('base64url')
  const input = {
    response_type: 'code',
    client_id: user.agent.id,
    redirect_uri: user.agent.redirectUri,
    scope: 'poppy:read poppy:write',
    state: randomBytes(8).toString('hex'),
    code_challenge: hash(verifier),
    code_challenge_method: 'S256',
    ...overrides,
  }
  const params = Object.fromEntries(Object.entries(input).filter(([, value]) => value !== undefined))
  return {
    params,
    url: `${testSite.url}${testSite.site.urls.path('authorize')}?${new URLSearchParams(params)}`,
    /** Redeems a code, first starting the Session that 0.1 needs. Takes what `user.token` takes. */
    async redeem(code, form?, breaking?) {
      if (!user.tokens) await user.start()
      const grant = { grant_type: 'authorization_code', redirect_uri: params.redirect_uri, code_verifier: verifier }
      return user.token({ ...grant, code, session_id: user.tokens?.session_id, ...form }, breaking)
    },
  }
}

/** All of Direct sign-in, asking for `scope`. The other options are those of {@link submitConsent}. */
export async function signInDirect(user, testSite, { scope = 'poppy:read poppy:write', ...choice } = {}) {
  const request = createDirectRequest(user, testSite, { scope })
  return request.redeem((await submitConsent(request.url, choice)).params.code)
}
