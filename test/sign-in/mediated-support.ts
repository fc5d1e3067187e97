import { randomUUID } from 'node:crypto'

export const MEDIATED_GRANT = 'https://personalagentprotocol.org/grant/mediated-sign-in'
export const PASSWORD = 'correct+horse & é'
export const SENT_TO = 'E-mail to a***@mail.example'
export const FIELDS = [
  { name: 'member', label: 'Member number', secret: false },
  { name: 'password', label: 'Password', secret: true },
]

/** Returns a new account id. An id that starts with `plain` needs no one-time code. */
export const createMemberId = (kind = 'plain') => `${kind}-${randomUUID()}`

/** The company's mediated hooks. `outbox` records the codes sent, and `checks` the calls to `check`. */
export function createMediatedHooks({ limits, ...extra } = {}) {
  const outbox = []
  const checks = []
  const mediated = {
    fields: FIELDS,
    scopes: ['poppy:read', 'poppy:write'],
    async check({ member, password }, attempt) {
      checks.push({ member, ...attempt })
      await new Promise(setImmediate)
      return /^(plain|coded)-/.test(member) && password === PASSWORD ? member : undefined
    },
    needsCode: ({ account }) => !account.startsWith('plain'),
    sendCode(message) {
      outbox.push(message)
      return SENT_TO
    },
    ...extra,
  }
  return {
    outbox,
    checks,
    getSentCode: (member) => outbox.findLast(({ account }) => account === member).code,
    signIn: { mediated, limits: { mediatedFailureMs: 1, mediatedAgentFailures: 100_000, ...limits } },
  }
}

/** Submits credentials in the wire format of the user's protocol version. */
export async function submitCredentials(
  user,
  member,
  { scope, ...extra } = { scope: 'poppy:read' },
  requestOverrides?,
) {
  const credentials = { member, password: PASSWORD, ...extra }
  if (user.version === '1.0') return user.token({ grant_type: MEDIATED_GRANT, scope, ...credentials }, requestOverrides)
  if (!user.tokens) await user.start()
  return postV01(user, '', { scope, credentials }, requestOverrides)
}

export const submitPassword = (user, member, password = 'wrong') =>
  submitCredentials(user, member, { scope: 'poppy:read', password })

/** Submits a one-time code. */
export function submitOneTimeCode(user, { body: { sign_in_id } }, code) {
  return user.version === '1.0'
    ? user.token({ grant_type: MEDIATED_GRANT, sign_in_id, one_time_code: code })
    : postV01(user, `/${sign_in_id}`, { code })
}

async function postV01(user, subpath, json, requestOverrides?) {
  const reply = await user.call(`/poppy/mediated${subpath}`, { json, ...requestOverrides })
  if (reply.body.status === 'complete') user.tokens = reply.body
  return reply
}

/** Such as `200 failed` in 0.1 and `400 invalid_grant` in 1.0. */
export const getOutcome = ({ status, body }) => `${status} ${body.status ?? body.error ?? 'complete'}`

export const COMPLETE = '200 complete'
export const LIMITED = '429 rate_limited'
export const OUTCOMES = {
  '0.1': { FAILED: '200 failed', CODE: '200 code_required', EXPIRED: '200 expired', UNKNOWN: '404 sign_in_not_found' },
  '1.0': {
    FAILED: '400 invalid_grant',
    CODE: '400 code_required',
    EXPIRED: '400 expired_token',
    UNKNOWN: '400 invalid_grant',
  },
}

/** Counts the responses by outcome. */
export function countOutcomes(replies) {
  const counts = {}
  for (const outcome of replies.map(getOutcome)) counts[outcome] = (counts[outcome] ?? 0) + 1
  return counts
}

export const runConcurrently = (times, send) => Promise.all(Array.from({ length: times }, (_, index) => send(index)))
