// A load generator that does next to nothing per request, so that the server is what limits throughput.
import { connect } from 'node:net'

const DEADLINE_MS = 60_000

/** One HTTP/1.1 request as bytes. `form` and `json` are bodies. */
export function rawRequest(url, { form, json, headers } = {}) {
  const { host, pathname, search } = new URL(url)
  const defined = (object) => Object.entries(object).filter(([, value]) => value !== undefined)
  const body = form ? String(new URLSearchParams(defined(form))) : json && JSON.stringify(json)
  const type = form ? 'application/x-www-form-urlencoded' : 'application/json'
  const all = { host, ...headers, ...(body && { 'content-type': type, 'content-length': Buffer.byteLength(body) }) }
  const lines = defined(all).map(([name, value]) => `${name}: ${value}\r\n`)
  return Buffer.from(`${body ? 'POST' : 'GET'} ${pathname}${search} HTTP/1.1\r\n${lines.join('')}\r\n${body ?? ''}`)
}

/** Each server's idle connections, so that a short turn does not pay for opening them. */
const idle = new Map()

function takeConnection(url) {
  if (!idle.has(url)) idle.set(url, [])
  const { hostname, port } = new URL(url)
  const open = () => connect({ host: hostname, port: Number(port), noDelay: true }).setEncoding('latin1')
  // An error closes the socket, which fails the request that is on it.
  return (
    idle.get(url).pop()?.ref() ??
    open()
      .on('error', () => idle.delete(url))
      .on('end', () => idle.delete(url))
  )
}

/**
 * Sends every request, one at a time on each connection, and returns their latencies in ms. It throws unless every response
 * has `status` and contains `says`.
 */
export async function sendAll(url, requests, { status = 200, says = '', connections }) {
  const latencies = []
  let next = 0

  function work(socket, resolve, reject) {
    let received = ''
    let sentAt
    function sendNext() {
      if (next === requests.length) {
        idle.get(url).push(socket.off('data', read).off('close', fail).unref())
        return resolve()
      }
      sentAt = performance.now()
      socket.write(requests[next++])
    }
    function read(text) {
      received += text
      if (!isWhole(received)) return
      if (!received.startsWith(`HTTP/1.1 ${status}`) || !received.includes(says))
        return reject(new Error(`Expected ${status} ${says}, and got:\n${received}`))
      latencies.push(performance.now() - sentAt)
      received = ''
      sendNext()
    }
    const fail = () => reject(new Error('A request got no response.'))
    socket.on('data', read).on('close', fail)
    sendNext()
  }

  const sockets = Array.from({ length: connections }, () => takeConnection(url))
  const deadline = setTimeout(() => {
    for (const socket of sockets) socket.destroy()
  }, DEADLINE_MS).unref()
  await Promise.all(sockets.map((socket) => new Promise((resolve, reject) => work(socket, resolve, reject))))
  clearTimeout(deadline)
  return latencies
}

function isWhole(response) {
  const bodyAt = response.indexOf('\r\n\r\n') + 4
  if (bodyAt < 4) return false
  const length = /\r\ncontent-length: (\d+)/i.exec(response.slice(0, bodyAt))?.[1]
  return length === undefined ? response.endsWith('0\r\n\r\n') : response.length >= bodyAt + Number(length)
}
