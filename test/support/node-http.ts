import { once } from 'node:events'
import { request } from 'node:http'

/**
 * `send` for plain requests, at a fraction of the CPU that `fetch` takes. Set it as a running site's `http`, and that
 * site's users send with it. Its target goes out as written.
 */
export async function sendWithNodeHttp(url, { form, json, method, headers, body: given } = {}) {
  const defined = (object) => Object.entries(object ?? {}).filter(([, value]) => value !== undefined)
  const [type, body] = form
    ? ['application/x-www-form-urlencoded', `${new URLSearchParams(Array.isArray(form) ? form : defined(form))}`]
    : json
      ? ['application/json', JSON.stringify(json)]
      : [given && 'text/plain', given]
  const [, origin, path] = /^(\w+:\/\/[^/]+)(.*)/.exec(url)
  const sent = request(origin, {
    path,
    method: method ?? (body ? 'POST' : 'GET'),
    headers: Object.fromEntries([...defined({ accept: '*/*', 'content-type': type }), ...defined(headers)]),
  })
  const [response] = await once(sent.end(body), 'response')
  let text = ''
  await once(
    response.setEncoding('utf8').on('data', (piece) => {
      text += piece
    }),
    'end',
  )
  const get = (name) => response.headers[name]?.toString() ?? null
  return {
    status: response.statusCode,
    headers: { get },
    text,
    body: text && get('content-type')?.includes('json') ? JSON.parse(text) : undefined,
    challenge: get('www-authenticate'),
    cookies: response.headers['set-cookie'] ?? [],
  }
}
