import { PRIORITY_CRITICAL, parseOptions, parseTokenPrefix, type RequestContext, SESSION_COOKIE } from '@poppy-kit/core'
import { ProtocolError } from '@poppy-kit/protocol'
import { deriveId, randomId } from '@poppy-kit/protocol/node'
import { z } from 'zod'
import type { AdminConsoleOptions, ConsoleRequest } from './context.ts'

const adminUserSchema = z.object({
  id: z.union([z.string().min(1), z.number()]).transform(String),
  name: z.string().nullish(),
})

/** Returns the staff member who sent the request, or throws a 403 error. */
export async function requireStaff(
  ctx: RequestContext,
  options: AdminConsoleOptions,
): Promise<ConsoleRequest['staff']> {
  if (hasAgentCredentials(ctx))
    throw createDeniedError('The admin console is not available to agents or their browsers.')
  // The site's CORS settings may let another origin read responses with the staff member's cookies.
  const { origin } = ctx.headers
  if (origin !== undefined && !ctx.site.urls.origins.includes(origin))
    throw createDeniedError('The admin console does not accept requests from other origins.')
  const user = await options.authorize(ctx.frameworkRequest)
  if (!user)
    throw createDeniedError('The admin console is for staff. Log in with a staff account, then reload this page.')
  const { id, name } = parseOptions('The result of adminConsole({ authorize })', adminUserSchema, user)
  return { id, name: name || undefined }
}

/** The credentials need not be valid: the site's own login could still accept the request's other cookies. */
function hasAgentCredentials({ site, auth, headers }: RequestContext): boolean {
  const token = /^(?:Bearer|DPoP) +(.*)/i.exec(headers.authorization ?? '')?.[1]
  return Boolean(
    auth ||
      headers['poppy-session'] !== undefined ||
      headers.cookie?.includes(SESSION_COOKIE) ||
      (token && (parseTokenPrefix(token) || site.hooks.externalTokens)),
  )
}

/** The token derives from a stored secret, so a form stays valid in every process and after a restart. */
export async function getCsrfToken({ site }: RequestContext, staffId: string): Promise<string> {
  const secret = await site.storage
    .table<string>('admin-secret')
    .update('csrf', (stored) => (stored ? undefined : { value: randomId() }), PRIORITY_CRITICAL)
  return deriveId('admin-csrf', staffId, String(secret))
}

export function createDeniedError(message: string): ProtocolError {
  return new ProtocolError(403, 'access_denied', message)
}
