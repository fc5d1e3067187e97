import {
  type ActivityLog,
  createRouter,
  Form,
  functionSchema,
  type GuardedRoute,
  type Handler,
  type HostAdapter,
  isValidFormPost,
  parseOptions,
  parsePath,
  type Reply,
  type RequestContext,
  readForm,
  type SiteContext,
} from '@poppy-kit/core'
import { invalidRequest, ProtocolError } from '@poppy-kit/protocol'
import { z } from 'zod'
import {
  type AdminConsoleOptions,
  type ConsolePage,
  type ConsoleRequest,
  createNotFoundError,
  type View,
} from './context.ts'
import { createErrorView, renderView } from './layout.ts'
import { createAccessPage } from './pages/access.ts'
import { accountActionPage, accountPage } from './pages/account.ts'
import { agentActionPage } from './pages/agent-action.ts'
import { agentPage, agentsPage } from './pages/agents.ts'
import { conversationPage } from './pages/conversation.ts'
import { closedConversationsPage, inboxPage } from './pages/inbox.ts'
import { operationPage, operationsPage } from './pages/operations.ts'
import { overviewPage } from './pages/overview.ts'
import { sessionPage, sessionsPage } from './pages/sessions.ts'
import { createDeniedError, getCsrfToken, requireStaff } from './security.ts'

export type { AdminConsoleOptions, AdminUser } from './context.ts'

const optionsSchema = z.strictObject({
  activityLog: z.custom<ActivityLog>(
    (value) => typeof (value as ActivityLog | undefined)?.listEvents === 'function',
    'expected the result of createActivityLog(site)',
  ),
  authorize: functionSchema(),
  findAccount: functionSchema().optional(),
  path: z.string().regex(/[^/]/, 'expected a path below the root').optional(),
})

/**
 * Serves the staff's pages. The binding supplies `listGuardedRoutes`, because middleware does not import middleware.
 *
 * @example
 * app.use(adminConsole(site, { activityLog, authorize: (req) => req.user?.isStaff && req.user }))
 */
export function adminConsole<Host>(
  site: SiteContext,
  options: AdminConsoleOptions<Host>,
  listGuardedRoutes: (layers: ReturnType<HostAdapter['listLayers']>) => GuardedRoute[],
): Handler {
  parseOptions('adminConsole', optionsSchema, options)
  site.registry.register('adminConsole', { state: 'persistent' })
  const path = options.path === undefined ? site.urls.path('admin') : parsePath('path', options.path)
  const pages = new Map<string, ConsolePage>([
    ['', overviewPage],
    ['agents', agentsPage],
    ['agent', agentPage],
    ['agent-action', agentActionPage],
    ['sessions', sessionsPage],
    ['session', sessionPage],
    ['account', accountPage],
    ['account-action', accountActionPage],
    ['access', createAccessPage(listGuardedRoutes)],
    ['operations', operationsPage],
    ['operation', operationPage],
    ['inbox', inboxPage],
    ['closed-conversations', closedConversationsPage],
    ['conversation', conversationPage],
  ])

  const toUrl: ConsoleRequest['toUrl'] = (page, parameters = {}) => {
    const query = new URLSearchParams(
      Object.entries(parameters).filter((entry): entry is [string, string] => !!entry[1]),
    )
    return `${site.urls.proxyPrefix}${path}${page && `/${page}`}${query.size > 0 ? `?${query}` : ''}`
  }

  async function handleRequest(ctx: RequestContext, pathSegments: string[]): Promise<Reply> {
    const staff = await requireStaff(ctx, options as AdminConsoleOptions)
    const request: ConsoleRequest = {
      ctx,
      site,
      log: options.activityLog,
      findAccount: options.findAccount,
      staff,
      author: staff.name ? `${staff.name} (${staff.id})` : staff.id,
      csrfToken: '',
      query: new Form(ctx.query),
      toUrl,
    }
    try {
      const result = await runPage(request, pages.get(pathSegments.join('/').toLowerCase()))
      return 'title' in result ? await renderView(request, result) : result
    } catch (error) {
      // A staff member's error is not an agent's rejected call, so it emits no event.
      if (error instanceof ProtocolError) return renderView(request, createErrorView(request, error))
      throw error
    }
  }

  return createRouter(site, [{ kind: 'page', path, subtree: true, GET: handleRequest, POST: handleRequest }])
}

async function runPage(request: ConsoleRequest, page: ConsolePage | undefined): Promise<View | Reply> {
  const { ctx, query, staff } = request
  if (!page) throw createNotFoundError('The admin console has no page at this address.')
  if (!/^[\da-z]{9}[\w.-]{1,64}$|^$/.test(query.get('cursor') ?? ''))
    throw invalidRequest('The cursor parameter is invalid. Open the list from the navigation.')
  // The overview must work while the store is down, so only pages with forms need the token.
  if (page.POST) request.csrfToken = await getCsrfToken(ctx, staff.id)
  if (ctx.method !== 'POST') return page.GET(request)
  if (!page.POST) throw new ProtocolError(405, 'invalid_request', 'This page accepts GET; received POST.')
  const form = await readForm(ctx)
  if (!isValidFormPost(ctx, form.get('token') ?? '', request.csrfToken))
    throw createDeniedError('Nothing was changed, because your login has changed. Go back and reload the page.')
  return page.POST(request, form)
}
