import type { MetadataFragment, SiteContext } from '@poppy-kit/core'
import { hasCapability, JWT_BEARER_GRANT, VERSION_PROFILES } from '@poppy-kit/protocol'
import { DPOP_ALGORITHMS } from '@poppy-kit/protocol/node'

/** The issuer's part of the discovery documents. Each sign-in method adds its own endpoints. */
export function buildIssuerMetadata(site: SiteContext): MetadataFragment {
  const { urls, registry, hooks, routes, versions } = site
  const hasSignIn = registry.has('signIn')
  const scopes = hasSignIn ? [...site.scopes.declared.values()] : []
  const customScopes = scopes.filter(({ name }) => !name.startsWith('poppy:'))
  const methods = routes.mcpResources.size > 0 ? ['private_key_jwt', 'none'] : ['private_key_jwt']
  const algorithms = [...new Set(versions.flatMap((version) => VERSION_PROFILES[version].clientAssertionAlgorithms))]
  // `scopes_supported` uses the aliases, because only agents of the version that has aliases read it.
  const aliasVersion = versions.find((version) => VERSION_PROFILES[version].scopeAliases.size > 0)

  return {
    '0.1': {
      auth: {
        issuer: urls.issuer,
        custom_scopes: toRecordIfAny(customScopes.map(({ name, description }) => [name, description])),
      },
    },
    '1.0': {
      auth: {
        issuer: urls.issuer,
        ...(hasSignIn ? site.scopes.describeV1() : { disabled: true }),
      },
    },
    issuer: {
      issuer: urls.issuer,
      token_endpoint: urls.issuerEndpoint('token'),
      revocation_endpoint: urls.issuerEndpoint('revoke'),
      poppy_domains: urls.websites.map((origin) => new URL(origin).host),
      protected_resources: [...urls.websites, ...routes.mcpResources],
      grant_types_supported: [
        'refresh_token',
        ...(hasCapability(versions, 'storesSessions') ? [JWT_BEARER_GRANT] : []),
        ...hooks.grantTypes.keys(),
      ],
      scopes_supported: hasSignIn
        ? scopes.map(({ name }) => (aliasVersion ? site.scopes.toWireScope(name, aliasVersion) : name))
        : undefined,
      response_types_supported: [],
      token_endpoint_auth_methods_supported: methods,
      token_endpoint_auth_signing_alg_values_supported: algorithms,
      revocation_endpoint_auth_methods_supported: methods,
      revocation_endpoint_auth_signing_alg_values_supported: algorithms,
      dpop_signing_alg_values_supported: [...DPOP_ALGORITHMS],
      client_id_metadata_document_supported: true,
    },
  }
}

function toRecordIfAny<T>(entries: [string, T][]): Record<string, T> | undefined {
  return entries.length > 0 ? Object.fromEntries(entries) : undefined
}
