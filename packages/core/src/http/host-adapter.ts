import type { Caller } from '../auth/auth-context.ts'
import type { Layer } from '../routing/layer.ts'

/** The operations that differ between frameworks. `Host` is Express's `req` or Koa's `ctx`. */
export interface HostAdapter<Host = unknown> {
  /** The request target as it arrived, before any router shortened it. */
  getOriginalUrl(frameworkRequest: Host): string
  /** The client's address, by the application's own proxy settings. */
  getIp(frameworkRequest: Host): string | undefined
  /** The path that the current middleware is mounted under, or the empty string. */
  getMountPath(frameworkRequest: Host): string
  /** Whether the current middleware belongs to a single route. */
  isInRoute(frameworkRequest: Host): boolean
  /** The full path patterns of the current route, if the guard with this summary is one of its handlers. */
  getRoutePatterns(frameworkRequest: Host, guard: unknown): unknown[]
  /** The application's middleware and routes, as far as they can be read. */
  listLayers(frameworkRequest: Host): Layer[]
  /** The object on which body parsers set `body`. */
  getBodyOwner(frameworkRequest: Host): object
  /** Returns the result of an earlier body parser. */
  getParsedBody(frameworkRequest: Host): unknown
  /** Stores a body that the kit has read where later parsers and handlers expect it. */
  setParsedBody(frameworkRequest: Host, body: unknown): void
  /** Sets `req.poppy` or `ctx.state.poppy`. */
  setCaller(frameworkRequest: Host, caller: Caller | undefined): void
  /**
   * Stops the site's session middleware from saving anything or setting its cookie. Returns whether handlers may
   * expect `session.id` and `session.cookie`.
   */
  disableSessionSave(frameworkRequest: Host, sessionId: string): boolean
}
