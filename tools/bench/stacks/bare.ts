// The framework alone, or with nothing but the signature checks that no verifier can do without.
import { createPublicKey, verify } from 'node:crypto'
import { createApplication, requireOwnLogin } from './host.ts'

export function start(_url, { host, signedHeaders = [] }) {
  const keys = new Map()

  function check(headers) {
    for (const name of signedHeaders) {
      const jwt = headers[name]
      const dot = jwt.lastIndexOf('.')
      const key = keys.get(headers.authorization ?? headers['x-user'])[name]
      const signature = Buffer.from(jwt.slice(dot + 1), 'base64url')
      if (!verify('sha256', Buffer.from(jwt.slice(0, dot)), key, signature)) throw new Error('Bad signature')
    }
  }
  const verifySignatures =
    host === 'koa' ? (ctx, next) => check(ctx.headers) ?? next() : (req, _res, next) => check(req.headers) ?? next()
  const imported = (jwk) => ({ key: createPublicKey({ key: jwk, format: 'jwk' }), dsaEncoding: 'ieee-p1363' })

  return {
    listener: createApplication(host, signedHeaders.length > 0 ? [verifySignatures] : [], {
      reading: [requireOwnLogin(host)],
    }),
    commands: {
      addKeys(users) {
        for (const { name, dpop, session } of users)
          keys.set(name, { dpop: imported(dpop), 'poppy-session': imported(session) })
      },
    },
  }
}
