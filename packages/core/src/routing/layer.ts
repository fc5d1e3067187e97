/** One `use()` call or route of an application. Layers are listed in dispatch order. */
export interface Layer {
  /** The full path, including mount paths. */
  path: string
  /** A route's method, or `ALL`. Absent for middleware, which applies to `path` and everything below it. */
  method?: string
  /** The layer's functions, in call order. */
  middleware: readonly unknown[]
  /** The containing router, if its middleware runs only for that router's own routes. */
  router?: object
  /** Set for a mounted application whose routes cannot be inspected. */
  opaque?: boolean
  /** The leading part of `path` that is matched case-sensitively. */
  caseSensitivePath?: string
}
