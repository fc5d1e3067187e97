import { vi } from 'vitest'
import { listen } from '../../support/hosts.ts'
import { createKey } from '../../support/jws.ts'

// oidc-provider logs warnings about its in-memory adapter and the Node version.
const muteWarnings = () => vi.spyOn(console, 'warn').mockReturnValue()
const importWarnSpy = muteWarnings()
const { default: Provider } = await import('oidc-provider').finally(() => importWarnSpy.mockRestore())

export const CLIENT_SECRET = 'a demo secret: with odd + characters'
const key = createKey('RS256').privateKey.export({ format: 'jwk' })
const MODELS = ['AccessToken', 'RefreshToken', 'IdToken', 'Grant', 'Session', 'Interaction']

/**
 * Starts `oidc-provider` on loopback. Its login page accepts any `username`, and consent is automatic. `configure` is
 * separate because the client site needs the issuer URL first. Set `intercept` to override responses.
 */
export async function startOpenidServer(path = '') {
  const { server, url, close } = await listen()
  const openid = {
    issuer: url + path,
    provider: undefined,
    intercept: undefined,
    paths: [],
    close,
    configure({ clients, features, ...settings }) {
      const warnSpy = muteWarnings()
      const provider = new Provider(openid.issuer, {
        clients: clients.map((client) => ({ ...(!client.jwks && { client_secret: CLIENT_SECRET }), ...client })),
        jwks: { keys: [key] },
        cookies: { keys: ['demo'] },
        claims: { openid: ['sub'], email: ['email'], profile: ['member'] },
        findAccount: (_ctx, sub) => ({
          accountId: sub,
          claims: () => ({ sub, email: `${sub}@example.com`, member: 7 }),
        }),
        features: { devInteractions: { enabled: false }, ...features },
        interactions: { url: (_ctx, { uid }) => `${path}/interaction/${uid}` },
        renderError: (ctx, out) => Object.assign(ctx, { body: out }),
        clientBasedCORS: () => false,
        ttl: Object.fromEntries(MODELS.map((model) => [model, 3600])),
        ...settings,
      })
      warnSpy.mockRestore()
      const callback = provider.callback()
      openid.provider = provider
      server.on('request', (req, res) => {
        Object.assign(req, { originalUrl: req.url, url: req.url.slice(path.length) })
        openid.paths.push(req.url.split('?')[0])
        if (openid.intercept?.(req, res)) return
        if (req.url.startsWith('/interaction/')) handleInteraction(provider, req, res)
        else callback(req, res)
      })
    },
  }
  return openid
}

async function handleInteraction(provider, req, res) {
  const { prompt, params, session } = await provider.interactionDetails(req, res)
  if (prompt.name === 'consent') {
    const grant = new provider.Grant({ accountId: session.accountId, clientId: params.client_id })
    grant.addOIDCScope(prompt.details.missingOIDCScope?.join(' ') ?? '')
    for (const [resource, scopes] of Object.entries(prompt.details.missingResourceScopes ?? {})) {
      grant.addResourceScope(resource, scopes.join(' '))
    }
    return provider.interactionFinished(req, res, { consent: { grantId: await grant.save() } })
  }
  if (req.method === 'GET')
    return res.setHeader('content-type', 'text/html').end(`<form action="${req.originalUrl}" method="post"></form>`)
  const accountId = new URLSearchParams(Buffer.concat(await req.toArray()).toString()).get('username')
  return provider.interactionFinished(req, res, accountId ? { login: { accountId } } : { error: 'access_denied' })
}
