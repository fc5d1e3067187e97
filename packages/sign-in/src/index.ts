import {
  createRouter,
  defineHandler,
  type Endpoint,
  type Handler,
  type MiddlewareName,
  type SiteContext,
} from '@poppy-kit/core'
import { DEVICE_CODE_GRANT } from '@poppy-kit/protocol'
import { createJsonEndpoints } from './consent/json-endpoints.ts'
import { createPageEndpoints } from './consent/page-endpoints.ts'
import { resumeAfterLogin } from './consent/resume.ts'
import type { SignInContext } from './context.ts'
import { HostCookie } from './cookies.ts'
import { createDeviceCodeGrantType, handleDeviceAuthorizationRequest } from './device/device-authorization.ts'
import { createAuthorizationCodeGrantType } from './direct/authorization-code.ts'
import { handleAuthorizationRequest } from './direct/authorization-endpoint.ts'
import { handlePushedAuthorizationRequest } from './direct/pushed-requests.ts'
import { createLogin } from './login.ts'
import { DisconnectedAgents } from './mediated/disconnected-agents.ts'
import { registerMediatedSignIn } from './mediated/register.ts'
import { resolveSignInOptions, type SignInOptions, type SignInSettings } from './options.ts'
import { PageLoginRepository } from './page-logins.ts'
import { AuthorizationRequestRepository } from './request-repository.ts'

export type { Connections } from './consent/connections.ts'
export type { Consent } from './consent/consent.ts'
export type { Login, LoginMethod } from './login.ts'
export type { Credentials, MediatedAttempt, MediatedOptions } from './mediated/options.ts'
export { oidcLogin } from './oidc/login.ts'
export type { OidcClaims, OidcLoginOptions } from './oidc/options.ts'
export type { AgentDisplayInfo, ScopeQuestion, SignInLimits, SignInOptions } from './options.ts'

/**
 * Lets users connect an agent to their account, behind the site's own login, and see and disconnect it later.
 *
 * @example
 * app.use(signIn(site, { loginUrl: (returnTo) => `/login?next=${encodeURIComponent(returnTo)}` }))
 */
export function signIn<Host>(site: SiteContext, options: SignInOptions<Host> = {}): Handler {
  const settings = resolveSignInOptions(site, options)
  const dependencies: MiddlewareName[] = settings.mediated?.hasBrowserScope
    ? ['tokenEndpoint', 'browserSession']
    : ['tokenEndpoint']
  site.registry.register('signIn', { state: 'persistent', dependencies: dependencies })
  const context: SignInContext = {
    site,
    settings,
    login: createLogin(site, settings),
    appLogins:
      settings.consentUrl && !settings.login
        ? new PageLoginRepository(site, settings.limits.decisionSeconds)
        : undefined,
    requests: new AuthorizationRequestRepository(site, settings.limits),
    disconnectedAgents: settings.mediated ? new DisconnectedAgents(site) : undefined,
    browserCookie: new HostCookie(site, 'poppy_sign_in'),
    resumeCookie: new HostCookie(site, 'poppy_resume'),
  }
  const router = createRouter(site, [
    ...(settings.direct ? registerDirectSignIn(context, settings.direct) : []),
    ...(settings.device ? registerDeviceSignIn(context, settings.device) : []),
    ...(settings.mediated ? registerMediatedSignIn(context, settings.mediated) : []),
    ...createPageEndpoints(context),
    ...(settings.consentUrl ? createJsonEndpoints(context) : []),
    ...(context.login.endpoints ?? []),
  ])
  return defineHandler(site, (ctx) => router(ctx) ?? resumeAfterLogin(context, ctx))
}

function registerDirectSignIn(context: SignInContext, direct: NonNullable<SignInSettings['direct']>): Endpoint[] {
  const { registry, hooks, urls } = context.site
  hooks.grantTypes.set('authorization_code', createAuthorizationCodeGrantType(context))
  registry.addMetadata(() => ({
    '0.1': { auth: { direct: { scopes: direct.scopes } } },
    issuer: {
      authorization_endpoint: urls.issuerEndpoint('authorize'),
      pushed_authorization_request_endpoint: urls.issuerEndpoint('par'),
      require_pushed_authorization_requests: direct.par === 'required',
      response_types_supported: ['code'],
      response_modes_supported: ['query'],
      code_challenge_methods_supported: ['S256'],
      authorization_response_iss_parameter_supported: true,
    },
  }))
  return [
    {
      kind: 'page',
      path: urls.path('authorize'),
      keepsOpener: true,
      GET: (ctx) => handleAuthorizationRequest(context, direct, ctx),
    },
    {
      kind: 'api',
      path: urls.path('par'),
      POST: (ctx) => handlePushedAuthorizationRequest(context, direct.scopes, ctx),
    },
  ]
}

function registerDeviceSignIn(context: SignInContext, { scopes }: NonNullable<SignInSettings['device']>): Endpoint[] {
  const { registry, hooks, urls } = context.site
  hooks.grantTypes.set(DEVICE_CODE_GRANT, createDeviceCodeGrantType(context))
  registry.addMetadata(() => ({
    '0.1': { auth: { device: { scopes } } },
    issuer: { device_authorization_endpoint: urls.issuerEndpoint('device/code') },
  }))
  return [
    {
      kind: 'api',
      path: urls.path('device/code'),
      POST: (ctx) => handleDeviceAuthorizationRequest(context, scopes, ctx),
    },
  ]
}
