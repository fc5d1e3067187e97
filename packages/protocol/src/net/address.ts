import ipaddr from 'ipaddr.js'

export type AddressKind = 'public' | 'loopback' | 'private'

const GLOBAL_UNICAST_V6 = ipaddr.parseCIDR('2000::/3')

/**
 * Classifies an IP address. Anything but global unicast and loopback is private: link-local, shared, reserved,
 * tunnelled or invalid.
 */
export function classifyAddress(text: string): AddressKind {
  if (!ipaddr.isValid(text)) return 'private'
  const address = ipaddr.process(text)
  const range = address.range()
  if (range === 'loopback') return 'loopback'
  if (range !== 'unicast') return 'private'
  return address.kind() === 'ipv4' || address.match(GLOBAL_UNICAST_V6) ? 'public' : 'private'
}

/**
 * Returns a canonical key for a client's network: the IPv4 address, or the IPv6 /64 (one subscriber's allocation),
 * without a port.
 */
export function getNetworkPrefix(text: string): string {
  const hostMatch = /^\[(.+)\](?::\d+)?$|^([\d.]+):\d+$/.exec(text)
  const addressText = hostMatch?.[1] ?? hostMatch?.[2] ?? text
  if (!ipaddr.isValid(addressText)) return 'unknown'
  const address = ipaddr.process(addressText)
  if (address.kind() === 'ipv4') return address.toString()
  return `${address.toNormalizedString().split(':').slice(0, 4).join(':')}::/64`
}
