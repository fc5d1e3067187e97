import { timingSafeEqual } from 'node:crypto'
import { sha256 } from '@poppy-kit/protocol/node'
import type { RequestContext } from './request-context.ts'

/**
 * Whether a form post has the expected CSRF token and comes from one of the site's origins, or from one that
 * `isOtherOriginAllowed` accepts. The origin check holds even if the site's CORS settings expose the token.
 */
export function isValidFormPost(
  { site, headers: { origin } }: RequestContext,
  token: string,
  expectedToken: string,
  isOtherOriginAllowed?: (origin: string) => boolean,
): boolean {
  const isAllowedOrigin = origin === undefined || site.urls.origins.includes(origin) || isOtherOriginAllowed?.(origin)
  // Hashing gives both values the same length, which timingSafeEqual requires.
  return Boolean(isAllowedOrigin) && timingSafeEqual(Buffer.from(sha256(token)), Buffer.from(sha256(expectedToken)))
}
