import {
  type AddressKind,
  classifyAddress,
  isLoopbackHost,
  isSameOrSubdomain,
  parseSecureUrl,
} from '@poppy-kit/protocol'
import { PoppyError } from '../errors.ts'

/** Relaxes the protocol's restrictions on request destinations. For development and tests only. */
export interface Allow {
  /** Allows loopback addresses, on any port and over plain `http:`. */
  loopback?: boolean
  /** Allows private, link-local and reserved addresses. */
  privateAddresses?: boolean
  /** Allows ports other than 443. */
  otherPorts?: boolean
  /** Allows requests with credentials to any path on the company's origin, including paths outside its listed APIs. */
  anyPath?: boolean
}

/** A single-label name, or a suffix reserved for local networks (RFC 6762, RFC 8375, ICANN). */
const LOCAL_NAME = /^[^.]+$|\.(local|internal|home\.arpa)$/

/** Classifies a `URL.hostname` without DNS resolution, so a `public` name may still resolve to a private address. */
export function classifyHost(hostname: string): AddressKind {
  const host = hostname.replace(/\.+$/, '')
  if (isLoopbackHost(host)) return 'loopback'
  if (/^\[|^[\d.]+$/.test(host)) return classifyAddress(host.replace(/[[\]]/g, ''))
  return LOCAL_NAME.test(host) ? 'private' : 'public'
}

export function isAddressAllowed(kind: AddressKind, allow: Allow): boolean {
  return kind === 'public' || Boolean(kind === 'loopback' ? allow.loopback : allow.privateAddresses)
}

/** Validates a URL before the client connects to it or passes it to a browser (1.0 §3). */
export function checkUrl(text: string | URL, allow: Allow): URL {
  const url = parseSecureUrl(String(text), true)
  if (!url) {
    const parsedUrl = URL.parse(String(text))
    const displayUrl = parsedUrl ? `${parsedUrl.protocol}//${parsedUrl.host}${parsedUrl.pathname}` : text
    throw new PoppyError('insecure_url', `${displayUrl} is not an HTTPS URL without credentials.`)
  }
  const kind = classifyHost(url.hostname)
  if (!isAddressAllowed(kind, allow)) {
    const option = kind === 'loopback' ? 'loopback' : 'privateAddresses'
    throw new PoppyError('private_address', `${url.host} is not a public address. In development, set allow.${option}.`)
  }
  if (url.port && kind !== 'loopback' && !allow.otherPorts) {
    throw new PoppyError('insecure_url', `${url.host} is not on port 443. In development, set allow.otherPorts.`)
  }
  return url
}

/** Whether the URL's host is the company's domain or a subdomain of it. */
export function isOnWebsite({ hostname }: URL, company: { origin: string; domain: string }): boolean {
  const origins = [company.origin, `https://${company.domain}`]
  return origins.some((origin) => isSameOrSubdomain(hostname, new URL(origin).hostname))
}
