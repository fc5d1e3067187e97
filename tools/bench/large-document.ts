import { readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import type { OpenApiOptions } from 'poppy-kit/express'

export interface LargeDescription {
  /** For `openApiGuard(site, options)`, which then reads, checks and indexes the file. */
  options: OpenApiOptions
  /** The same options, with the description cut down to the one operation that `path` calls. */
  smallOptions: OpenApiOptions
  /** A GET that needs `poppy:read`, and the route that serves it. */
  path: string
  route: string
  operations: number
  bytes: number
}

const TEMPLATE = '/repos/{owner}/{repo}/issues/{issue_number}/labels'
const METHODS = ['get', 'put', 'post', 'delete', 'patch']

/** GitHub's description of its REST API, which names no scopes. */
export function createLargeDocument(): LargeDescription {
  const file = createRequire(import.meta.url).resolve('@octokit/openapi/generated/api.github.com.json')
  const content = readFileSync(file)
  const { openapi, info, paths, components } = JSON.parse(content.toString())
  const rules = {
    scopes: Object.fromEntries(METHODS.map((method) => [method, method === 'get' ? 'poppy:read' : 'poppy:write'])),
    literalsFirst: true,
  }
  const small = { openapi, info, components, paths: { [TEMPLATE]: { get: paths[TEMPLATE].get } } }
  return {
    options: { ...rules, document: file },
    smallOptions: { ...rules, document: small },
    path: '/repos/ada/rooms/issues/7/labels',
    route: '/repos/:owner/:repo/issues/:number/labels',
    operations: Object.values<object>(paths).flatMap((item) => METHODS.filter((method) => method in item)).length,
    bytes: content.length,
  }
}
