import { METHODS } from 'node:http'
import { ConfigError } from '@poppy-kit/protocol'

/** A parsed key of the route table, such as `GET /bookings/:id`. */
export interface RoutePattern {
  /** In upper case, or `ALL`. */
  method: string
  /** The path as written. */
  path: string
  /** The path in OpenAPI's syntax, without a trailing slash or wildcard. The root is the empty string. */
  template: string
  /** The names of the parameters. */
  parameterNames: string[]
  /** Whether the path ends in `/*`. */
  hasWildcard: boolean
}

/** Parses `METHOD /path`, or `/path` for all methods. `label` names the option in errors. */
export function parseRoutePattern(label: string, text: string): RoutePattern {
  const [, name = 'ALL', path = ''] = /^\s*(?:([\w-]+)\s+)?(\/\S*)\s*$/.exec(text) ?? []
  const method = name.toUpperCase()
  const base = path.replace(/\/\*\w*$/, '')
  const template = trimTrailingSlash(base).replace(/:([a-z_$][\w$]*)/gi, '{$1}')
  // Routers disagree on optional and repeated parameters and on inline regular expressions.
  const hasUnsupportedSyntax =
    /[*?#()[\]+\\]|\/\/|\}\{/.test(template) || /[{}]/.test(template.replace(/\{[\w$]+\}/g, ''))
  if (!path || hasUnsupportedSyntax || (method !== 'ALL' && !METHODS.includes(method))) {
    throw new ConfigError(
      'invalid_route',
      `${label} has ${JSON.stringify(text)}; expected an HTTP method and a path of literals, parameters and an optional ` +
        "final wildcard, such as 'GET /bookings/:id' or 'GET /docs/*'. List an optional part as a second route.",
    )
  }
  const parameterNames = [...template.matchAll(/\{([\w$]+)\}/g)].map((match) => match[1] as string)
  return { method, path, template, parameterNames, hasWildcard: base !== path }
}

/** Routers ignore one trailing slash by default. The root becomes the empty string. */
export function trimTrailingSlash(path: string): string {
  return path.endsWith('/') ? path.slice(0, -1) : path
}
