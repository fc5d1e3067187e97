import { createHash, generateKeyPairSync, sign } from 'node:crypto'

export const nowSeconds = () => Math.floor(Date.now() / 1000)

export function createOperatorKey(type = 'ed25519') {
  const { privateKey, publicKey } = generateKeyPairSync(type, { namedCurve: 'P-256' })
  const { crv, kty, x, y } = publicKey.export({ format: 'jwk' })
  const jwk = { crv, kty, x, y }
  return { privateKey, jwk, thumbprint: createHash('sha256').update(JSON.stringify(jwk)).digest('base64url') }
}

/** Signs a GET request as RFC 9421 §2.5 describes, without the library under test. */
export function signRequest(url, headers, { key, directory, label = 'op', omit = [], parameters, ...options }) {
  const { host, pathname } = new URL(url)
  const agentId = options.isOlderForm ? '"signature-agent"' : '"signature-agent";key="op"'
  const member = `"${directory}"${options.memberParameters ?? ''}`
  const components = Object.entries({
    '"@method"': 'GET',
    '"@authority"': host,
    '"@path"': pathname,
    [agentId]: member,
    '"poppy-session"': headers['poppy-session'],
    '"authorization"': headers.authorization,
  }).filter(([id, value]) => value !== undefined && !omit.includes(id.split('"')[1]))
  const created = nowSeconds()
  const serialized = Object.entries({
    created,
    expires: created + 60,
    keyid: key.thumbprint,
    tag: 'web-bot-auth',
    ...parameters,
  })
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => `;${name}=${JSON.stringify(value)}`)
  const input = `(${components.map(([id]) => id).join(' ')})${serialized.join('')}`
  const base = [...components, ['"@signature-params"', input]].map((line) => line.join(': ')).join('\n')
  const signature = sign(key.jwk.y ? 'sha256' : null, Buffer.from(base), {
    key: key.privateKey,
    dsaEncoding: 'ieee-p1363',
  })
  return {
    'signature-agent': options.isOlderForm ? member : `op=${member}`,
    'signature-input': `${label}=${input}`,
    signature: `${label}=:${signature.toString('base64')}:`,
  }
}
