// The one file that adds the kit, in the seven adoption steps.
import { type Express, Router } from 'express'
import * as poppy from 'poppy-kit/express'
import { fileStore } from 'poppy-kit/file-store'
import * as rooms from 'rooms-shared'
import * as agents from 'rooms-shared/agents'
import { checkCsrf, requireLogin } from './site.ts'
import { staffRoutes } from './staff.ts'

export function mountAgentAccess(app: Express, rentals: rooms.Rentals, options: agents.Adoption): poppy.Site {
  const { origin, step = 7, store = fileStore('./data/rooms-express') } = options
  const site = poppy.createSite({
    ...agents.COMPANY,
    ...poppy.sessionLogin({ idKey: 'user', findUser: rooms.findUser }),
    origin,
    store,
    otherwise: requireLogin,
  })

  // The kit's steps go before the site's CSRF check. Routes, and the guards on them, go after it.
  const guards = Router()
  const finish = (): poppy.Site => {
    app.use(step < 3 ? checkCsrf : poppy.csrfExempt(site, checkCsrf), guards)
    return site
  }

  // 1. Publish discovery.
  app.use(poppy.discovery(site))
  if (step === 1) return finish()

  // 2. The OAuth server.
  app.use(poppy.tokenEndpoint(site))
  if (step === 2) return finish()

  // 3. Agent Sessions.
  app.use(poppy.verifier(site), poppy.rateLimit(site))
  guards.get('/api/rooms', poppy.rateLimit(site, { name: 'search', limit: 20 }))
  if (step === 3) return finish()

  // 4. Permissions.
  app.use(poppy.signIn(site, { loginUrl: rooms.loginUrl }))
  guards.all(['/bookings', '/api/bookings'], poppy.requireScope(site, agents.SCOPES))
  if (step === 4) return finish()

  // 5. APIs, with the user's approval for each booking.
  const bookRoom = agents.defineBooking(site, rentals)
  app.use(poppy.operations(site), poppy.tasks(site, agents.TASKS))
  app.use(poppy.openApiGuard(site, { document: rooms.OPENAPI_FILE, scopes: agents.SCOPES, approvals: ['bookRoom'] }))
  app.use(poppy.mcp(site, { description: 'Rooms and bookings', tools: agents.TOOL_SCOPES }))
  guards.all('/mcp', agents.createMcpEndpoint(rentals, bookRoom))
  guards.post('/api/bookings', poppy.requireApproval(bookRoom, { reply: ({ data }) => ({ status: 201, json: data }) }))
  guards.post(
    '/bookings',
    poppy.requireApproval(bookRoom, {
      input: (req) => ({ room: req.body?.room, date: req.body?.date }),
      reply: () => ({ redirect: '/bookings' }),
    }),
  )
  if (step === 5) return finish()

  // 6. The website.
  app.use(poppy.browserSession(site, { trust: agents.TRUSTED_AGENTS, loginCookies: [rooms.SESSION_COOKIE] }))
  guards.get('/', poppy.requireScope(site, 'poppy:read', { optional: true }))
  guards.post('/logout', (req, _res, next) => site.signOutBrowser(req).then(next))
  if (step === 6) return finish()

  // 7. Your own agent, and the staff behind it.
  const respond = agents.createAssistant(rentals, bookRoom)
  app.use(poppy.conversations(site, { description: 'Questions about rooms and bookings', staff: true, respond }))
  guards.use('/staff', poppy.peopleOnly(site), staffRoutes(new agents.StaffOffice(site)))
  return finish()
}
