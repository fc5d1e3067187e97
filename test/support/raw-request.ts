import { once } from 'node:events'
import { request } from 'node:http'
import { text } from 'node:stream/consumers'

/** Sends a request whose target goes out exactly as written, where `fetch` would tidy it. */
export async function sendRaw(origin, target, { method = 'GET', headers = {}, json } = {}) {
  const given = Object.entries({ 'content-type': json && 'application/json', ...headers }).filter(([, value]) => value)
  const sent = request(origin, { path: target, method, headers: Object.fromEntries(given), agent: false })
  const [response] = await once(sent.end(json && JSON.stringify(json)), 'response')
  const body = await text(response)
  const isJson = body && response.headers['content-type']?.includes('json')
  return { status: response.statusCode, headers: response.headers, body: isJson ? JSON.parse(body) : undefined }
}
