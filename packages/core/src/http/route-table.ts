import type { Channel } from '../auth/auth-context.ts'
import type { RouteTrie } from '../routing/route-trie.ts'
import type { GuardSummary } from './handler.ts'
import { PathTable } from './path-table.ts'
import type { RequestContext } from './request-context.ts'

/** What the verifier must know about a path that one of the kit's middleware serves. */
export interface RouteInfo {
  /** The channel of the requests to this path. */
  channel?: Channel
  /** Whether the Session cookie of an agent's browser is ignored at this path. */
  ignoresCookie?: boolean
  /** Set for an MCP server, which accepts only Bearer tokens issued for this URL (RFC 8707). */
  resource?: string
}

/** The paths that the kit's middleware serves on one site, and the guards of the site's own routes. */
export class RouteTable extends PathTable<RouteInfo> {
  /** The URLs of the MCP servers. */
  readonly mcpResources: Set<string> = new Set()
  /** Every guard, so that the listing knows of those that it cannot see in the router. */
  readonly guards: Set<GuardSummary> = new Set()
  /** Added by `peopleOnly`, and called before any account is assumed. Each throws to prevent it. */
  readonly accountChecks: ((ctx: RequestContext) => void)[] = []
  /** The `paths` of every `peopleOnly`. */
  peopleOnlyRoutes: RouteTrie<string> | undefined

  override add(path: string, route: RouteInfo, subtree = false): void {
    super.add(path, route, subtree)
    if (route.resource) this.mcpResources.add(route.resource)
  }
}
