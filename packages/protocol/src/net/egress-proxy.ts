import { once } from 'node:events'
import http from 'node:http'
import https from 'node:https'
import { isIPv6, type Socket } from 'node:net'
import { isLoopbackHost, isSameOrSubdomain } from './urls.ts'

/** `HTTPS_PROXY`, `HTTP_PROXY` and `NO_PROXY`, as for the `proxyEnv` option of Node's `http.Agent`. */
export type ProxyEnv = Readonly<Record<string, string | undefined>>

/** Returns the environment if Node is configured to use its proxy variables. */
export function getDefaultProxyEnv(): ProxyEnv | undefined {
  const flags = [...(process.env.NODE_OPTIONS ?? '').split(/\s+/), ...process.execArgv]
  const flag = flags.findLast((name) => /^--(no-)?use-env-proxy$/.test(name))
  return (flag ? flag === '--use-env-proxy' : process.env.NODE_USE_ENV_PROXY === '1') ? process.env : undefined
}

/** Returns the proxy for a destination, or `undefined` for a direct connection. */
export function selectProxy(env: ProxyEnv, protocol: string, hostname: string, port: string): URL | undefined {
  const read = (name: string): string => env[name] || env[name.toUpperCase()] || ''
  const proxy = read(protocol === 'https:' ? 'https_proxy' : 'http_proxy')
  // Through a proxy, a loopback name would reach the proxy's own machine.
  if (!proxy || isLoopbackHost(hostname) || hostname === '::1') return undefined
  const isExcluded = read('no_proxy')
    .toLowerCase()
    .split(/[\s,]+/)
    .some((entry) => {
      const [, domain = '', entryPort = port] = /^(?:\*?\.)?(.+?)(?::(\d+))?$/.exec(entry) ?? []
      return entry === '*' || (domain !== '' && entryPort === port && isSameOrSubdomain(hostname, domain))
    })
  return isExcluded ? undefined : new URL(proxy.includes('://') ? proxy : `http://${proxy}`)
}

/** Opens a tunnel (RFC 9110 §9.3.6) to a validated `address`. Given a name, the proxy could resolve it differently. */
export async function openTunnel(proxy: URL, address: string, port: string, timeoutMs: number): Promise<Socket> {
  const authority = `${isIPv6(address) ? `[${address}]` : address}:${port}`
  const headers: Record<string, string> = { host: authority }
  if (proxy.username || proxy.password) {
    const credentials = `${decodeURIComponent(proxy.username)}:${decodeURIComponent(proxy.password)}`
    headers['proxy-authorization'] = `Basic ${Buffer.from(credentials).toString('base64')}`
  }
  const request = (proxy.protocol === 'https:' ? https : http).request(proxy.origin, {
    method: 'CONNECT',
    path: authority,
    headers,
    agent: false,
    // Node would otherwise verify the proxy's certificate against the Host header.
    servername: /^[\d.]+$|^\[/.test(proxy.hostname) ? '' : proxy.hostname,
  })
  const timer = setTimeout(() => request.destroy(createProxyError('PROXY_TIMEOUT')), timeoutMs).unref()
  const [{ statusCode }, socket] = await once(request.end(), 'connect').finally(() => clearTimeout(timer))
  if (statusCode === 200) return socket
  socket.destroy()
  throw createProxyError(`PROXY_STATUS_${statusCode}`)
}

function createProxyError(code: string): Error {
  return Object.assign(new Error(`The proxy did not open a tunnel: ${code}.`), { code })
}
