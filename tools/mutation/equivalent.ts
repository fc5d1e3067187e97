/** Mutants that change no response, each with the reason. */
export const EQUIVALENT = {
  "core/login/login-isolation: ctx.auth?.caller.channel === 'web'":
    "A header caller's session starts empty and is never kept, so there is no login in it to watch for.",
  'core/agents/agent-list: !urls.has(entry)': 'No host name equals a URL, so one among the domains matches nothing.',
  'core/agents/metadata-cache: !entry': 'For the compiler: an agent that was cached a moment ago has an entry.',
  'protocol/net/guarded-dispatcher: !first': 'For the compiler: resolve() throws rather than return no address.',
  'sign-in/direct/request-parsing: isLoopbackHost(url.hostname)':
    'Metadata with a plain HTTP redirect to any other host is rejected, and only a listed redirect is used.',
  'token-endpoint/refresh-grant: !record':
    'For the compiler: without a record there is no quota, which is tested next.',
  'token-endpoint/refresh-grant: !version': 'For the compiler: every token that has a record has a prefix.',
  'verifier/access-token: !isLastUseStale(site, time)': 'It only saves decoding the same records on the next request.',
  'verifier/browser-state: shouldRenew || stored.account !== caller.account':
    'It only saves writing the same record again.',
  'verifier/external-issuer/index: auth || presentedTokens.length > 0':
    'It only saves a call that would have nothing to do.',
  "verifier/external-issuer/external-tokens: claims === 'own'":
    "For the compiler: 'own' has no client_id, which is compared next.",
  'agent-access/index: isRelevant(ctx)': 'A fast path: each part passes any other request on by itself.',
  "core/http/response-hooks: typeof encoding === 'string'":
    'For the compiler: Buffer.from() uses UTF-8 for an encoding that is not a string.',
  'core/routing/route-trie: nodes.length === 0': 'A fast path: without nodes, the loop finds no matches.',
  'core/routing/sensitive-routes: !CANDIDATE.test(path)':
    'A fast path: every word that makes a segment sensitive contains one of these strings.',
  'core/routing/sensitive-routes: match.segments.some(isUnconstrained)':
    'A fast path: the next condition also requires an unconstrained segment.',
  'scope-guard/sensitive-routes: indexes.length === 0': 'A fast path: some() of an empty array is false.',
  'mcp/guard: isJsonObject(params) #2': 'For the compiler: a tools/call without params.name has been rejected.',
  'openapi/guard: other !== exactMatch': 'It only removes a duplicate: the exact match is first in the same list.',
  'openapi/sensitive: !isJsonObject(schemaNode)':
    'A fast path: such a node resolves to an empty schema, and is visited once.',
  'operations/access: owner.agent.id === agent.id':
    "Defence in depth: the user id, which is compared first, is a hash that includes the agent's id.",
  "operations/access: result.state === 'signed-out'": 'For the compiler: no other state has a successor.',
  'operations/versions/flow-v01: revised === CONFLICT':
    'It only saves a retry, which would read the new revision and respond with the same terms_changed.',
  'mcp/tool-outcome: isJsonObject(result)':
    'Without a result, the error is caught, and the function also returns false.',
  'route-guard/index: approvalGuards.size > 0': 'A fast path: no override can reach a route that requires approval.',
  'operator-signatures/directories: this.#configured':
    'It only saves acquiring a slot: a configured directory is loaded whether or not one is free.',
  'protocol/documents/client-metadata: isLoopbackHost(hostname)':
    'Defence in depth: isWebRedirect() has rejected plain HTTP on any other host.',
}
