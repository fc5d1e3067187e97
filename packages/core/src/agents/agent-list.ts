import { ConfigError } from '@poppy-kit/protocol'

/** Normalizes the letter case and trailing slash of an agent list entry. Throws if it is neither a URL nor a domain. */
export function normalizeEntry(entry: string): string {
  const text = entry.trim()
  const isUrl = text.includes('://')
  const url = URL.parse(isUrl ? text : `https://${text}`)
  if (!url || (isUrl ? !url.host : url.href !== `https://${url.hostname}/` || text.includes('*'))) {
    throw new ConfigError(
      'invalid_agent',
      `An agent list entry must be a client_id URL or a domain, which covers subdomains; received ${JSON.stringify(entry)}.`,
    )
  }
  return isUrl ? url.href.replace(/\/$/, '') : url.hostname.replace(/\.$/, '')
}

/** Creates a function that tests whether a `client_id` matches a list of `client_id`s, origins and domains. */
export function createAgentMatcher(entries: readonly string[]): (clientId: string) => boolean {
  const normalized = entries.map(normalizeEntry)
  const urls = new Set(normalized.filter((entry) => entry.includes('://')))
  const domains = new Set(normalized.filter((entry) => !urls.has(entry)))
  const maxDomainLength = [...domains].reduce((maxLength, domain) => Math.max(maxLength, domain.length), 0)
  return (clientId) => {
    const url = URL.parse(clientId)
    if (!url) return domains.has(clientId.toLowerCase())
    if (urls.has(url.href.replace(/\/$/, '')) || urls.has(url.origin)) return true
    // The client controls the number of labels, so only the suffix that the longest entry could match is examined.
    const labels = url.hostname.slice(-maxDomainLength - 1).split('.')
    return labels.some((_, index) => domains.has(labels.slice(index).join('.')))
  }
}
