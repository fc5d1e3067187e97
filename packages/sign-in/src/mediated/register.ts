import type { Endpoint } from '@poppy-kit/core'
import { MEDIATED_GRANT, type Version } from '@poppy-kit/protocol'
import type { SignInContext } from '../context.ts'
import { getBrowserScopes } from '../scope-negotiation.ts'
import { handleMediatedRequest } from './endpoint-v01.ts'
import { createMediatedGrantType } from './grant-v1.ts'
import type { MediatedSettings } from './options.ts'

/** Draft 0.1 has an endpoint for mediated sign-in, and 1.0 an extension grant. */
const REGISTER_BY_VERSION: Readonly<Record<Version, typeof registerMediatedSignIn>> = {
  '0.1': (signIn, mediated) => {
    const POST: Endpoint['POST'] = (ctx, pathSegments) => handleMediatedRequest(signIn, mediated, ctx, pathSegments)
    return [{ kind: 'api', path: signIn.site.urls.path('mediated'), subtree: true, POST }]
  },
  '1.0': (signIn, mediated) => {
    signIn.site.hooks.grantTypes.set(MEDIATED_GRANT, createMediatedGrantType(signIn, mediated))
    return []
  },
}

/** Advertises mediated sign-in, enables it for each of the site's versions, and returns its endpoints. */
export function registerMediatedSignIn(signIn: SignInContext, mediated: MediatedSettings): Endpoint[] {
  const { site } = signIn
  const { registry, urls, versions } = site
  const fields = [...mediated.fields]
  const { scopes } = mediated
  registry.addMetadata((origin) => {
    const wireScopes = [
      ...scopes.map((name) => site.scopes.toWireScope(name, '1.0')),
      ...getBrowserScopes(signIn, 'mediated'),
    ]
    return {
      '0.1': { auth: { mediated: { endpoint: urls.endpoint('mediated', origin), fields, scopes } } },
      '1.0': { extensions: { 'mediated-sign-in': [{ version: '1', fields, scopes: wireScopes }] } },
    }
  })
  return versions.flatMap((version) => REGISTER_BY_VERSION[version](signIn, mediated))
}
