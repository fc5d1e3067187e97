// A request is a tree: { method, path, query, headers, cookies, form, json }. A mutation changes one node of it, which
// may lie inside a JWT. That JWT is then signed again, so that the change gets past the signature check.
import * as fc from 'fast-check'
import { signJwt } from '../../support/jws.ts'

export const MARKUP = '<fuzz a="'
const PIECES = [
  ...[
    '',
    ' ',
    '\t',
    '\r\n',
    '\0',
    '\u00a0',
    '\ufeff',
    '\ud800',
    '€',
    '😀',
    '"',
    '\\',
    ',',
    ';',
    '=',
    '.',
    '/',
    '//',
    '..',
  ],
  ...[
    '?',
    '#',
    '&',
    '+',
    '%',
    '%00',
    '%zz',
    '%c0%ae',
    '%0d%0a',
    '[',
    '[]',
    '{',
    '}',
    ':',
    '@',
    '-1',
    '1e999',
    'A',
    MARKUP,
  ],
  ...['__proto__', 'constructor', 'toString', 'null', 'poppy01_at_', 'poppy10_rt_', 'x'.repeat(3000)],
]
const NAMES = [
  ...[
    '__proto__',
    'constructor',
    'toString',
    'toJSON',
    'length',
    '__proto__[polluted]',
    'constructor[prototype][polluted]',
  ],
  ...[
    'crit',
    'b64',
    'alg',
    'use',
    'key_ops',
    'ext',
    'exp',
    'nbf',
    'nonce',
    'ath',
    'agent_id',
    'extensions',
    'context',
    'data',
  ],
  ...['scope', 'resource', 'session_id', 'request_uri', 'dpop_jkt', 'cursor', 'wait', 'user_code', '_meta'],
]
const HEADERS = [
  ...[
    'authorization',
    'dpop',
    'poppy-session',
    'poppy-version',
    'poppy-extensions',
    'poppy-approval',
    'cookie',
    'host',
  ],
  ...['origin', 'accept', 'accept-language', 'content-type', 'content-encoding', 'if-none-match', 'last-event-id'],
  ...['x-forwarded-for', 'sec-fetch-site', 'mcp-session-id'],
]

const edgeCaseText = fc
  .array(fc.constantFrom(...PIECES), { minLength: 1, maxLength: 3 })
  .map((pieces) => pieces.join(''))
const edgeCaseValue = fc.oneof(
  edgeCaseText,
  fc.constantFrom(null, true, false, 0, -1, 0.5, 1e308, 2 ** 53, [], {}, [[]], [null], ['b64'], ['sign', 'verify']),
  fc
    .constantFrom(
      '{"__proto__":{"polluted":1}}',
      '{"constructor":{"prototype":{"polluted":1}}}',
      '{"toString":1}',
      `${'['.repeat(40)}${']'.repeat(40)}`,
    )
    .map(JSON.parse),
  fc.jsonValue({ maxDepth: 2 }),
)
const splice = { index: fc.nat(5000), removed: fc.constantFrom(0, 0, 1, 5000), text: edgeCaseText }

export const mutation = fc.record({
  choices: fc.array(fc.nat(2 ** 20), { minLength: 8, maxLength: 8 }),
  kind: fc.constantFrom('splice', 'splice', 'replace', 'replace', 'remove', 'repeat', 'add', 'add', 'bytes'),
  name: fc.constantFrom(...NAMES),
  header: fc.constantFrom(...HEADERS),
  value: edgeCaseValue,
  ...splice,
})

const isObject = (value) => typeof value === 'object' && value !== null
const isJwt = (value) => typeof value === 'string' && /^eyJ[\w-]+\.eyJ[\w-]+\.[\w-]+$/.test(value)
const toText = (value) => (typeof value === 'string' ? value : JSON.stringify(value))

function spliceText(original, { index, removed, text }) {
  // Favour the start and the end, where parsers trim.
  const start = [0, original.length][index % 8] ?? index % (original.length + 1)
  return original.slice(0, start) + text + original.slice(start + removed)
}

/** `getKey` returns the key for a JWT's `typ`. */
export function mutate(request, change, getKey) {
  const { kind, name, value: replacement, choices } = change
  if (kind === 'bytes') return { ...request, splice: change }

  function mutateNode(value, depth, added = name) {
    const choice = choices[depth] ?? 0
    const parts = isJwt(value) && choice % 4 > 0 && decodeJwtParts(value)
    if (parts) {
      const part = choice % 4 === 1 ? 0 : 1
      const key = getKey(parts[0].typ)
      parts[part] = mutateNode(parts[part], depth + 1) ?? ''
      return signJwt(key, ...parts)
    }
    const names = isObject(value) ? Object.keys(value) : []
    const member = names[(choice >> 4) % names.length]
    const canAddBelow = isJwt(value?.[member]) || isObject(value?.[member])
    if (member !== undefined && (kind === 'add' ? canAddBelow : choice % 16 > 0)) {
      return Object.assign(Array.isArray(value) ? [] : {}, value, { [member]: mutateNode(value[member], depth + 1) })
    }
    if (kind === 'add' && isObject(value)) return { ...value, [added]: replacement }
    if (kind === 'splice') return spliceText(toText(value) ?? '', change)
    if (kind === 'repeat') return [value, value]
    return kind === 'remove' ? undefined : replacement
  }

  // Each part is weighted by its number of properties.
  const parts = Object.entries({ ...request, splice: undefined }).flatMap(([part, value]) =>
    Array(isObject(value) ? 2 + Object.keys(value).length : Number(value !== undefined)).fill(part),
  )
  const part = parts[choices[0] % parts.length]
  if (part === 'method') return { ...request, method: ['GET', 'HEAD', 'POST', 'PUT', 'OPTIONS'][change.index % 5] }
  if (part === 'path') return { ...request, path: `/${spliceText(request.path.slice(1), change)}` }
  return { ...request, [part]: mutateNode(request[part], 1, part === 'headers' ? change.header : name) }
}

function decodeJwtParts(jwt) {
  try {
    return jwt.split('.', 2).map((part) => JSON.parse(Buffer.from(part, 'base64url')))
  } catch {
    return undefined
  }
}

/** Returns name-value pairs. An array value repeats its name. */
export function toPairs(properties) {
  if (!isObject(properties) || Array.isArray(properties)) return []
  return Object.entries(properties).flatMap(([name, values]) =>
    [values].flat().flatMap((value) => (value === undefined ? [] : [[name, toText(value)]])),
  )
}

/** Serializes a request. Bytes that HTTP forbids are replaced, because Node would reject them before the kit runs. */
export function serialize({ method, path, query, headers, cookies, form, json, splice }) {
  const encode = (properties) =>
    typeof properties === 'string' ? properties : String(new URLSearchParams(toPairs(properties)))
  const search = encode(query)
  const cookie = toPairs(cookies).map((pair) => pair.join('='))
  const named = toPairs(headers).filter(([name]) => /^[\w-]+$/.test(name))
  const lines = [...named, ...(cookie.length > 0 ? [['cookie', cookie.join('; ')]] : [])]
  const body = form === undefined ? (toText(json) ?? '') : encode(form)
  return {
    method,
    path: (search ? `${path}?${search}` : path).toWellFormed().replace(/[^!-~]+/gu, encodeURI),
    lines: lines.map(([name, value]) => [name, value.replace(/[^\t -~\x80-\xff]/g, '\xff')]),
    body: splice ? spliceText(body, splice) : body,
  }
}
