import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { onTestFinished } from 'vitest'
import { parse } from 'yaml'

export const ROOMS_FILE = new URL('./rooms.yaml', import.meta.url)
export const ROOMS_YAML = readFileSync(ROOMS_FILE, 'utf8')
export const loadRooms = () => parse(ROOMS_YAML)

export const READ = 'poppy:read'
export const WRITE = 'poppy:write'

const securitySchemes = {
  session: { type: 'apiKey', in: 'cookie', name: 'login' },
  csrf: { type: 'apiKey', in: 'header', name: 'X-CSRF' },
  oauth: { type: 'oauth2', flows: {} },
}

/** An operation that requires `scopes`. */
export const requireScopes = (...scopes) => ({ security: [{ oauth: scopes }] })

/** A description from operations by label, as in `{ 'GET /rooms': {} }`. */
export function createDescription(operations, { components, ...more } = {}) {
  const paths = {}
  for (const [label, operation] of Object.entries(operations)) {
    const [method, path] = label.split(' ')
    paths[path] = {
      ...paths[path],
      [method.toLowerCase()]: { responses: { 200: { description: 'Done' } }, ...operation },
    }
  }
  const info = { title: 'Rooms', version: '1' }
  return { openapi: '3.1.0', info, paths, components: { securitySchemes, ...components }, ...more }
}

/** Saves files for one test, and returns the path of the first. Other values than strings and buffers are saved as JSON. */
export function saveFiles(files) {
  const directory = mkdtempSync(join(tmpdir(), 'poppy-openapi-'))
  onTestFinished(() => rmSync(directory, { recursive: true }))
  for (const [name, content] of Object.entries(files)) {
    const isText = typeof content === 'string' || Buffer.isBuffer(content)
    mkdirSync(dirname(join(directory, name)), { recursive: true })
    writeFileSync(join(directory, name), isText ? content : JSON.stringify(content, null, 2))
  }
  return join(directory, Object.keys(files)[0])
}

/** Summarizes a response of `echo`: its account, `anonymous`, or the error code. */
export function summarizeResponse({ body }) {
  if (body.error) return body.error
  const account = body.caller?.account ?? null
  return account === body.user ? (account ?? 'anonymous') : `user ${body.user} with the caller ${account}`
}
