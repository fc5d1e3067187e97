import type { LookupAddress } from 'node:dns'
import dns, { Resolver } from 'node:dns/promises'
import { isIP, type LookupFunction, type Socket } from 'node:net'
import type { Agent, buildConnector } from 'undici'
import { type AddressKind, classifyAddress } from './address.ts'
import { getDefaultProxyEnv, openTunnel, type ProxyEnv, selectProxy } from './egress-proxy.ts'
import { loadUndici } from './load-undici.ts'
import { isLoopbackHost } from './urls.ts'

/** The options of {@link createGuardedDispatcher}. */
export interface AddressPolicy {
  /** Whether a connection to an address of `kind` is allowed for `hostname`, which may be an IP literal. */
  isAddressAllowed(kind: AddressKind, hostname: string): boolean
  /** The connect timeout, from which the DNS timeout is also derived. */
  timeoutMs: number
  /** The egress proxy. Defaults to the environment if `NODE_USE_ENV_PROXY` or `--use-env-proxy` is set. */
  proxyEnv?: ProxyEnv
}

export class ForbiddenAddressError extends Error {
  override readonly name: string = 'ForbiddenAddressError'

  constructor(hostname: string) {
    super(`${hostname} is not a public address.`)
  }
}

/**
 * Creates an undici dispatcher that validates each address at connect time. An earlier check is open to DNS rebinding.
 */
export function createGuardedDispatcher({
  isAddressAllowed,
  timeoutMs,
  proxyEnv = getDefaultProxyEnv(),
}: AddressPolicy): Agent {
  // Unlike dns.lookup, a Resolver does not use the libuv thread pool, so a slow name server cannot delay file I/O.
  const resolver = new Resolver({ timeout: Math.ceil(timeoutMs / 3), tries: 2 })

  async function resolveAllowedAddresses(hostname: string): Promise<[LookupAddress, ...LookupAddress[]]> {
    // A host that may be private is trusted, and may resolve only through the hosts file or a search domain.
    const [first, ...others] = isIP(hostname)
      ? [{ address: hostname, family: isIP(hostname) }]
      : await resolveHostname(hostname, isAddressAllowed('private', hostname) ? 'system' : resolver)
    if (!first || ![first, ...others].every(({ address }) => isAddressAllowed(classifyAddress(address), hostname)))
      throw new ForbiddenAddressError(hostname)
    return [first, ...others]
  }

  const lookup: LookupFunction = (hostname, options, callback) => {
    resolveAllowedAddresses(hostname).then(
      (addresses) =>
        options.all ? callback(null, addresses) : callback(null, addresses[0].address, addresses[0].family),
      (error: Error) => callback(error, ''),
    )
  }
  const undici = loadUndici()
  const connect = undici.buildConnector({ lookup, timeout: timeoutMs })

  /** Returns a tunnel to the destination if it needs a proxy. */
  async function prepareConnection({ protocol, hostname, port }: buildConnector.Options): Promise<Socket | undefined> {
    const targetPort = port || (protocol === 'https:' ? '443' : '80')
    const proxy = proxyEnv && selectProxy(proxyEnv, protocol, hostname, targetPort)
    // A direct socket validates a name in `lookup`, which it skips for a literal address.
    if (!proxy && !isIP(hostname)) return undefined
    const [{ address }] = await resolveAllowedAddresses(hostname)
    return proxy && openTunnel(proxy, address, targetPort, timeoutMs)
  }

  return new undici.Agent({
    connect(options, callback) {
      prepareConnection(options)
        .then((tunnel) => {
          if (tunnel && options.protocol !== 'https:') callback(null, tunnel)
          else connect({ ...options, httpSocket: tunnel }, callback)
        })
        .catch((error) => callback(error, null))
    },
  })
}

async function resolveHostname(hostname: string, resolver: Resolver | 'system'): Promise<LookupAddress[]> {
  // RFC 6761 §6.3: localhost names are never sent to a name server.
  if (isLoopbackHost(hostname)) {
    return [
      { address: '127.0.0.1', family: 4 },
      { address: '::1', family: 6 },
    ]
  }
  if (resolver === 'system') return dns.lookup(hostname, { all: true })
  const results = await Promise.allSettled([resolver.resolve4(hostname), resolver.resolve6(hostname)])
  const addresses = results.flatMap((result) => (result.status === 'fulfilled' ? result.value : []))
  if (addresses.length === 0) throw Object.assign(new Error(`${hostname} does not resolve.`), { code: 'ENOTFOUND' })
  return addresses.map((address) => ({ address, family: isIP(address) }))
}
