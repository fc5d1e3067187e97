/** The kit's endpoints never redirect an agent, so they ignore letter case and a trailing slash. */
export function normalizePath(path: string): string {
  return (path.endsWith('/') ? path.slice(0, -1) : path).toLowerCase()
}

/** Maps normalized paths to values. */
export class PathTable<T> {
  /** Increments on each addition, which invalidates cached lookups. */
  revision = 0
  readonly #byPath = new Map<string, T>()
  readonly #subtrees: { prefix: string; value: T }[] = []

  /** With `subtree`, `value` also applies to every path below `path`. */
  add(path: string, value: T, subtree = false): void {
    this.#byPath.set(normalizePath(path), value)
    if (subtree) this.#subtrees.push({ prefix: `${normalizePath(path)}/`, value })
    this.revision++
  }

  find(normalizedPath: string): T | undefined {
    return (
      this.#byPath.get(normalizedPath) ?? this.#subtrees.find(({ prefix }) => normalizedPath.startsWith(prefix))?.value
    )
  }
}
