import { unescape as percentDecode } from 'node:querystring'
import { isJsonObject } from '@poppy-kit/protocol'

const PARAMETER = /\{([^{}]+)\}/g
const UUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i

/** One segment of a path template: the literal text around its parameters. A literal segment has one piece. */
interface Segment {
  pieces: string[]
  /** For a segment that is a single parameter: whether a value satisfies its schema. */
  acceptsValue?: (value: string) => boolean
}

const ANY_SEGMENT: Segment = { pieces: ['', ''] }

interface Route<T> {
  method: string
  segments: Segment[]
  value: T
}

class TrieNode<T> {
  readonly literals: Map<string, TrieNode<T>> = new Map()
  readonly templates: Map<string, { pieces: string[]; next: TrieNode<T> }> = new Map()
  readonly routes: Route<T>[] = []
  /** Matches one or more segments. It is its own child. */
  wildcard: TrieNode<T> | undefined
}

/** An operation that some router might choose for a request. */
export interface Match<T> {
  value: T
  /**
   * `exact`: every router matches the path to this operation. `loose`: only a router that normalizes case, slashes or
   * percent-encoding does. `schema-mismatch`: a parameter's schema rejects its value, so the path may be an
   * undescribed route.
   */
  matchType: 'exact' | 'loose' | 'schema-mismatch'
  /** The template's segments. A wildcard is one parameter for each segment that it matched. */
  segments: readonly Segment[]
}

/** A trie of path templates. Lookup cost depends on the depth of the path, not on the number of operations. */
export class RouteTrie<T> {
  readonly #root = new TrieNode<T>()

  /**
   * `method` may be `ALL`. `schemas` constrains parameters, by JSON Schema or RegExp. With `hasWildcard`, the route
   * matches the paths below `template`, and not `template` itself.
   */
  add(method: string, template: string, schemas: ReadonlyMap<string, unknown>, value: T, hasWildcard = false): void {
    // Some descriptions distinguish two operations on one path by a query or a fragment.
    const texts = template.replace(/[?#].*/, '').split('/')
    const segments = texts.map((text) => parseSegment(text, schemas))
    let node = this.#root
    for (const segment of segments.filter(({ pieces }) => pieces.length > 1 || pieces[0])) {
      const pieces = segment.pieces.map(normalizeSegment)
      const key = pieces.join('{}')
      const next = (pieces.length > 1 ? node.templates.get(key)?.next : node.literals.get(key)) ?? new TrieNode<T>()
      if (pieces.length > 1) node.templates.set(key, { pieces, next })
      else node.literals.set(key, next)
      node = next
    }
    if (hasWildcard) {
      node = node.wildcard ??= new TrieNode<T>()
      node.wildcard = node
    }
    node.routes.push({ method, segments, value })
  }

  /** Returns every match, most literal first. Routers dispatch HEAD to a GET route, even if a HEAD route follows it. */
  find(method: string, path: string): Match<T>[] {
    const texts = path.split('/')
    let nodes = [this.#root]
    for (const text of texts) {
      if (text && nodes.length > 0) nodes = findChildNodes(nodes, normalizeSegment(text))
    }
    if (nodes.length === 0) return []
    const methods = method === 'HEAD' ? [method, 'GET', 'ALL'] : [method, 'ALL']
    const matches: Match<T>[] = []
    for (const node of nodes) {
      for (const name of methods) {
        for (const route of node.routes) {
          if (route.method !== name) continue
          const segments =
            node.wildcard === node ? texts.map((_, index) => route.segments[index] ?? ANY_SEGMENT) : route.segments
          matches.push({ value: route.value, matchType: getMatchType(segments, texts), segments })
        }
      }
    }
    return matches
  }
}

/**
 * Whether a router that tries literals first always selects `exactMatch` before `other`. Routers disagree on what
 * `{name}.{type}` and `v{number}` match, so such a segment never takes precedence.
 */
export function takesPrecedence(exactMatch: Match<unknown>, other: Match<unknown>): boolean {
  const differing = exactMatch.segments
    .map(({ pieces }, index) => ({ own: pieces, otherPieces: other.segments[index]?.pieces ?? [] }))
    .filter(({ own, otherPieces }) => own.join('{}') !== otherPieces.join('{}'))
  const isNarrower = ({ own, otherPieces }: (typeof differing)[number]): boolean =>
    own.length === 1 ? otherPieces.length > 1 : own.length === 2 && own[0] === '' && isSingleParameter(otherPieces)
  return differing.length > 0 && differing.every(isNarrower)
}

function findChildNodes<T>(nodes: TrieNode<T>[], text: string): TrieNode<T>[] {
  const found: TrieNode<T>[] = []
  for (const { literals, templates, wildcard } of nodes) {
    const literal = literals.get(text)
    if (literal) found.push(literal)
    for (const { pieces, next } of templates.values())
      if (!isSingleParameter(pieces) && matchesPieces(pieces, text)) found.push(next)
    const any = templates.get('{}')
    if (any) found.push(any.next)
    if (wildcard) found.push(wildcard)
  }
  return found
}

function parseSegment(text: string, schemas: ReadonlyMap<string, unknown>): Segment {
  const parts = text.split(PARAMETER)
  // Percent-encoded, as in a request line.
  const pieces = parts
    .filter((_, index) => index % 2 === 0)
    .map((piece) => piece.replace(/[^!-~]+/g, encodeURIComponent))
  return {
    pieces,
    acceptsValue: isSingleParameter(pieces) ? createValuePredicate(schemas.get(parts[1] as string)) : undefined,
  }
}

/** Supports only the schemas that distinguish an id from a word such as `export`. The application validates input. */
function createValuePredicate(schema: unknown): Segment['acceptsValue'] {
  if (schema instanceof RegExp) return (value) => schema.test(value)
  if (!isJsonObject(schema)) return undefined
  if (Array.isArray(schema.enum)) {
    const allowed = new Set(schema.enum.map(String))
    return (value) => allowed.has(value)
  }
  // 3.1 may list types.
  const type = [schema.type]
    .flat()
    .filter((name) => name !== 'null')
    .join()
  if (type === 'integer') return (value) => /^-?\d+$/.test(value)
  if (type === 'number') return (value) => Number.isFinite(Number(value))
  return schema.format === 'uuid' ? (value) => UUID.test(value) : undefined
}

function getMatchType(segments: Segment[], texts: string[]): Match<unknown>['matchType'] {
  const isExact = (text: string, index: number): boolean =>
    matchesPieces((segments[index] as Segment).pieces, text) && !/^(\.|%2e){1,2}$/i.test(text)
  if (segments.length !== texts.length || !texts.every(isExact)) return 'loose'
  return texts.every((text, index) => segments[index]?.acceptsValue?.(percentDecode(text)) ?? true)
    ? 'exact'
    : 'schema-mismatch'
}

/** Whether `text` consists of `pieces` separated by non-empty values. Unlike a RegExp, it never backtracks. */
function matchesPieces(pieces: string[], text: string): boolean {
  const [first = '', ...middle] = pieces
  const last = middle.pop()
  if (last === undefined) return text === first
  let end = first.length
  for (const piece of middle) {
    const index = text.indexOf(piece, end + 1)
    if (index < 0) return false
    end = index + piece.length
  }
  return text.startsWith(first) && text.endsWith(last) && end < text.length - last.length
}

function isSingleParameter(pieces: string[]): boolean {
  return pieces.length === 2 && pieces[0] === '' && pieces[1] === ''
}

function normalizeSegment(text: string): string {
  return (text.includes('%') ? percentDecode(text) : text).toLowerCase()
}
