// What one could assemble today: a DPoP verifier, a replay check, express-rate-limit and a scope check.
import { auth } from 'express-oauth2-jwt-bearer'
import { rateLimit } from 'express-rate-limit'
import * as oauth from 'oauth4webapi'
import { RedisStore } from 'rate-limit-redis'
import { connectRedis } from '../../../test/support/redis.ts'
import { createApplication } from './host.ts'

const REPLAY_MS = 95_000

const verifiers = {
  'express-oauth2-jwt-bearer': ({ issuer, audience, jwk, secret }) =>
    auth({
      issuer,
      audience,
      ...(secret ? { secret, tokenSigningAlg: 'HS256' } : { publicKey: jwk, tokenSigningAlg: jwk.alg }),
      dpop: { enabled: true, required: true },
    }),
  oauth4webapi({ issuer, audience, jwk }) {
    const server = { issuer, jwks_uri: `${issuer}/keys` }
    const options = { requireDPoP: true, [oauth.customFetch]: async () => Response.json({ keys: [jwk] }) }
    return async (req, _res, next) => {
      const { authorization, dpop } = req.headers
      const request = new Request(audience + req.originalUrl, { method: req.method, headers: { authorization, dpop } })
      req.auth = { payload: await oauth.validateJwtAccessToken(server, request, audience, options) }
      next()
    }
  },
}

/** Returns whether a `jti` is new. */
function createReplayCheck(redis) {
  if (redis) return async (id) => (await redis.set(id, '1', 'PX', REPLAY_MS, 'NX')) !== null
  const seen = new Map()
  setInterval(() => {
    for (const [id, until] of seen) {
      if (until > Date.now()) break
      seen.delete(id)
    }
  }, 1000)
  return (id) => !seen.has(id) && Boolean(seen.set(id, Date.now() + REPLAY_MS))
}

export function start(url, { library, redis: address, ...tokens }) {
  const redis = address && connectRedis(address, { enableAutoPipelining: true })
  const isNew = createReplayCheck(redis)

  async function rejectReplay(req, res, next) {
    const { jti } = JSON.parse(Buffer.from(req.headers.dpop.split('.')[1], 'base64url'))
    if (await isNew(`${req.auth.payload.cnf.jkt} ${jti}`)) next()
    else res.sendStatus(401)
  }
  const limiter = rateLimit({
    limit: 1e9,
    windowMs: 60_000,
    standardHeaders: 'draft-7',
    legacyHeaders: false,
    validate: false,
    keyGenerator: (req) => req.auth.payload.sub,
    // By name, since `call` is left out of automatic pipelines.
    store: redis && new RedisStore({ sendCommand: (name, ...rest) => redis[name.toLowerCase()](...rest) }),
  })
  const requireRead = (req, res, next) =>
    req.auth.payload.scope.split(' ').includes('read') ? next() : res.sendStatus(403)

  return {
    listener: createApplication('express', [verifiers[library]({ audience: url, ...tokens }), rejectReplay, limiter], {
      reading: [requireRead],
    }),
  }
}
