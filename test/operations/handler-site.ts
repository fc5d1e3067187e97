// A test site whose own handler performs approved requests, behind `agentAccess`.
import { randomUUID } from 'node:crypto'
import { useSite } from '../support/suite.ts'
import * as requests from './requests.ts'

/**
 * Each test sets `fixture.hooks`: `handle`, `outcome`, `reconcile`, and `before` and `after`, which are middleware before
 * and after the guard, and optionally an `actionKey`. `mountBefore` and `mountAfter` add the suite's own middleware in the same positions.
 */
export function useHandlerSite(host, { mountBefore, mountAfter, accessOptions, siteOptions } = {}) {
  const fixture = { hooks: {}, calls: [] }
  function mount(context) {
    const { app, site, kit } = context
    site.on('operation.stuck', () => {})
    const approval = {
      propose: () => ({ summary: 'Book a room', actionKey: fixture.hooks.actionKey }),
      ignoreFields: ['nonce'],
      outcome: (response) => fixture.hooks.outcome?.(response),
      reconcile: (operation) => fixture.hooks.reconcile?.(operation),
    }
    const rule = { scope: 'poppy:write', approval }
    const runHook = (name) => host.middleware((request, response) => fixture.hooks[name]?.(request, response))
    const handle = (request, response) => {
      const { operation } = host.getCaller(request) ?? {}
      fixture.calls.push({ id: operation?.id, user: request.user, body: host.getBody(request) })
      return fixture.hooks.handle?.(request, response) ?? { isBooked: true }
    }
    mountBefore?.(context)
    app.use(runHook('before'))
    app.use(
      kit.agentAccess(site, {
        loginUrl: '/login',
        browserSession: { trust: 'any', loginCookies: ['login'], allowedCookies: ['theme'] },
        routes: { 'POST /bookings': rule, 'DELETE /rooms/:room': rule, 'POST /holds': { session: true, approval } },
        ...accessOptions,
      }),
    )
    app.use(...host.bodyParsers())
    mountAfter?.(context)
    app.use(runHook('after'))
    app.route('POST', '/bookings', handle)
    app.route('POST', '/holds', handle)
    app.route('DELETE', '/rooms/:room', kit.requireScope(site, 'poppy:write'), handle)
  }
  const suite = useSite(host, mount, siteOptions)

  return Object.assign(fixture, {
    suite,
    /** Resets the hooks and the recorded calls, and returns a new signed-in user. */
    async startTest(version, hooks = {}) {
      Object.assign(fixture, { hooks, calls: [] })
      const user =
        version === '0.1'
          ? suite.v01(undefined, suite.agents.addAgent(requests.DECLARES_V01))
          : suite.v1(undefined, undefined, { extensions: requests.DECLARES_V1 })
      user.account = randomUUID()
      await user.signIn(user.account, requests.ALL_SCOPES)
      return user
    },
  })
}

/** Proposes a request. `approve` takes options that replace those of the approving request. */
export async function proposeRequest(user, options = { json: { room: 'loft' } }, path = '/bookings') {
  const { operation } = (await user.call(path, options)).body
  const approve = ({ headers, ...overrides } = {}) =>
    user.version === '0.1'
      ? user.call(`${requests.ENDPOINT}/${operation.operation_id}/confirm`, {
          json: { revision: operation.revision, approved_by: 'user' },
          headers,
          ...overrides,
        })
      : user.call(path, { ...options, ...overrides, headers: { ...requests.toApprovalHeaders(operation), ...headers } })
  return { operation, id: operation.operation_id, approve }
}
