import { classifyAddress, isLoopbackHost } from '@poppy-kit/protocol'
import type { RequestContext } from '../http/request-context.ts'

const CLIENT_ADDRESS_HEADERS = ['x-forwarded-for', 'forwarded', 'x-real-ip', 'cf-connecting-ip']
const FORWARDED_HEADERS = [...CLIENT_ADDRESS_HEADERS, 'x-forwarded-host', 'x-forwarded-proto', 'via']

/** Returns the header that shows that `ip`, the client address that the framework reports, is that of a proxy. */
function findIgnoredAddressHeader(ctx: RequestContext, ip: string): string | undefined {
  const header = CLIENT_ADDRESS_HEADERS.find((name) => ctx.getHeader(name))
  // Any client can send these headers, so they are evidence of a proxy only if the peer is on the site's network.
  if (!header || ip !== ctx.request.socket.remoteAddress || classifyAddress(ip) === 'public') return undefined
  const addresses: string[] = ctx.getHeader(header)?.match(/[\da-f.:]+/gi) ?? []
  return addresses.includes(ip) || addresses.includes(ip.replace(/^::ffff:/, '')) ? undefined : header
}

/** Whether `ctx.ip` is the address of a proxy that the framework does not trust, which all users share. */
export function isBehindUntrustedProxy(ctx: RequestContext): boolean {
  return findIgnoredAddressHeader(ctx, ctx.ip) !== undefined
}

/** Warns if `ip`, the client address that the framework reports, is that of a proxy. */
export function checkProxyTrust(ctx: RequestContext, ip: string): void {
  const header = findIgnoredAddressHeader(ctx, ip)
  if (!header) return
  ctx.site.warn(
    'proxy_not_trusted',
    `A request has the header ${header}, but its client address is the proxy's, ${ip}, so all users share each ` +
      "per-address limit. Have the proxy set X-Forwarded-For, and set Express's app.set('trust proxy', hopCount) or " +
      "Koa's new Koa({ proxy: true, maxIpsCount: hopCount }).",
  )
}

/** Whether a request came from this machine, and not through a proxy or from a page that uses DNS rebinding. */
export function isLocalRequest({ request, headers }: RequestContext): boolean {
  return (
    classifyAddress(request.socket.remoteAddress ?? '') === 'loopback' &&
    isLoopbackHost(URL.parse(`http://${headers.host ?? headers[':authority']}`)?.hostname ?? '') &&
    FORWARDED_HEADERS.every((name) => headers[name] === undefined)
  )
}
