// The peer of the token endpoint: private_key_jwt and DPoP, opaque tokens, state in a Map.
import Provider from 'oidc-provider'
import { createKey } from '../../../test/support/jws.ts'

const stored = new Map()

// Its own memory adapter holds only 1,000 entries.
class MapAdapter {
  constructor(model) {
    this.model = model
  }
  async upsert(id, payload) {
    stored.set(`${this.model}:${id}`, payload)
  }
  async find(id) {
    return stored.get(`${this.model}:${id}`)
  }
}

export function start(url, { clientId, jwks }) {
  const signingKey = createKey('RS256').privateKey.export({ format: 'jwk' })
  const provider = new Provider(url, {
    adapter: MapAdapter,
    jwks: { keys: [signingKey] },
    cookies: { keys: ['bench'] },
    scopes: ['read', 'offline_access'],
    clients: [
      {
        client_id: clientId,
        jwks,
        token_endpoint_auth_method: 'private_key_jwt',
        grant_types: ['authorization_code', 'refresh_token'],
        redirect_uris: ['https://agent.example/back'],
      },
    ],
    features: { devInteractions: { enabled: false } },
    findAccount: (_ctx, accountId) => ({ accountId, claims: () => ({ sub: accountId }) }),
    rotateRefreshToken: false,
    ttl: { AccessToken: 3600, RefreshToken: 86_400, Grant: 86_400 },
  })

  async function signIn(accountId) {
    const grant = new provider.Grant({ accountId, clientId })
    grant.addOIDCScope('read')
    const client = await provider.Client.find(clientId)
    const grantId = await grant.save()
    return new provider.RefreshToken({ accountId, client, grantId, scope: 'read', gty: 'authorization_code' }).save()
  }
  return { listener: provider.callback(), commands: { signIn: (accounts) => Promise.all(accounts.map(signIn)) } }
}
