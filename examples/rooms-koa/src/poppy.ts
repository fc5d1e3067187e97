// The only file that mounts the kit.
import Router from '@koa/router'
import type Koa from 'koa'
import { fileStore } from 'poppy-kit/file-store'
import * as poppy from 'poppy-kit/koa'
import * as rooms from 'rooms-shared'
import * as agents from 'rooms-shared/agents'
import { checkCsrf } from './site.ts'

export function mountAgentAccess(app: Koa, rentals: rooms.Rentals, options: agents.MountOptions): poppy.Site {
  const { origin, store = fileStore('./data/rooms-koa') } = options
  const site = poppy.createSite({
    ...agents.COMPANY,
    ...poppy.sessionLogin({ idKey: 'user', findUser: rooms.findUser }),
    origin,
    store,
  })

  // Discovery, Sessions, sign-in, approvals and the API. A site with only an API needs this and csrfExempt.
  const loginCookies = [rooms.SESSION_COOKIE, `${rooms.SESSION_COOKIE}.sig`]
  app.use(
    poppy.agentAccess(site, {
      loginUrl: rooms.getLoginUrl,
      routes: agents.createApiRoutes(rentals),
      browserSession: { trust: agents.TRUSTED_AGENTS, loginCookies },
    }),
  )

  // Optional: the pages, a task list, an MCP server and an assistant.
  const bookRoom = agents.defineBooking(site, rentals)
  const respond = agents.createAssistant(rentals, bookRoom)
  const serveMcp = agents.createMcpEndpoint(rentals, bookRoom)
  app.use(poppy.routeGuard(site, { routes: agents.createPageRoutes(rentals) }))
  app.use(poppy.tasks(site, agents.TASKS))
  app.use(poppy.mcp(site, { description: 'Rooms and bookings', tools: agents.TOOL_SCOPES }))
  app.use(poppy.conversations(site, { description: 'Questions about rooms and bookings', staff: true, respond }))

  // Optional: the staff's pages, at /poppy/admin.
  const activityLog = poppy.createActivityLog(site)
  app.use(poppy.adminConsole(site, { activityLog, authorize: (ctx) => rooms.findStaffMember(ctx.session.user) }))

  // The kit's endpoints go before the site's CSRF check, and routes go after it.
  const router = new Router()
  app.use(poppy.csrfExempt(site, checkCsrf)).use(router.routes())
  router.get('/api/rooms', poppy.rateLimit(site, { name: 'search', limit: 20 }))
  router.post('/logout', (ctx, next) => site.signOutBrowser(ctx).then(next))
  router.all('/mcp', (ctx) => {
    ctx.respond = false
    return serveMcp(ctx.req, ctx.res)
  })
  return site
}
