import { type Allow, classifyHost } from '@poppy-kit/agent'
import { parseSecureUrl } from '@poppy-kit/protocol'
import { InvalidArgumentError } from 'commander'

export function isLoopbackUrl(site: URL | null | undefined): boolean {
  return classifyHost(site?.hostname ?? '') === 'loopback'
}

/** Parses the `<url>` argument. The default scheme is `http` for a loopback host and `https` for any other. */
export function parseSite(text: string): URL {
  const scheme = isLoopbackUrl(URL.parse(`http://${text}`)) ? 'http' : 'https'
  const url = parseSecureUrl(text.includes('://') ? text : `${scheme}://${text}`, true)
  if (!url) throw new InvalidArgumentError('Expected an HTTPS URL, or an HTTP URL with a loopback host.')
  return url
}

/** Derives the allowed addresses from the command line only, never from a response of the site. */
export function createAllowOptions(site: URL | null | undefined, allowPrivate = false): Allow {
  return { loopback: allowPrivate || isLoopbackUrl(site), privateAddresses: allowPrivate, otherPorts: allowPrivate }
}

/** Replaces the agent client's hint about its `allow` option with the equivalent command-line flag. */
export function replaceOptionHint(message: string): string {
  return message.replace(/In development, set allow\.\w+\.$/, 'To allow it, add --allow-private.')
}
