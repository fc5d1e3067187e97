import { isBuiltin } from 'node:module'
import { dirname, join } from 'node:path'
import ts from 'typescript6'
import { describe, expect, test } from 'vitest'
import { findFiles, readText } from '../../../tools/docs/pages.ts'

const PROTOCOL = ['protocol']
const CORE = ['core', ...PROTOCOL]
const MIDDLEWARE = [
  'discovery',
  'token-endpoint',
  'scope-guard',
  'route-guard',
  'browser-session',
  'rate-limit',
  'operator-signatures',
  'sign-in',
  'openapi',
  'mcp',
  'operations',
  'conversations',
  'tasks',
  'activity-log',
  'admin-console',
]

/** What each package may import, as docs/architecture.md describes it. */
const ALLOWED_IMPORTS = {
  express: ['public-api', 'agent-access', ...MIDDLEWARE, 'verifier', ...CORE],
  koa: ['public-api', 'agent-access', ...MIDDLEWARE, 'verifier', ...CORE],
  'public-api': ['agent-access', ...MIDDLEWARE, 'verifier', ...CORE],
  'agent-access': [...MIDDLEWARE, 'verifier', ...CORE],
  cli: ['agent', ...PROTOCOL],
  agent: PROTOCOL,
  testing: CORE,
  ...Object.fromEntries(MIDDLEWARE.map((name) => [name, ['verifier', ...CORE]])),
  verifier: CORE,
  'file-store': CORE,
  redis: CORE,
  postgres: CORE,
  opentelemetry: CORE,
  core: PROTOCOL,
  protocol: [],
}

const kit = JSON.parse(readText('package.json'))
const OWN = '@poppy-kit/'

const packages = findFiles('packages/*/package.json').map((path) => {
  const directory = dirname(path)
  const specifiers = findFiles(`${directory}/src/**/*.ts`).flatMap((file) =>
    ts
      .preProcessFile(readText(file))
      .importedFiles.map(({ fileName }) => (fileName.startsWith('.') ? join(dirname(file), fileName) : fileName)),
  )
  const outer = specifiers.filter((specifier) => !specifier.startsWith(`${directory}/src/`) && !isBuiltin(specifier))
  const imported = [...new Set(outer.map((specifier) => /^(@[^/]+\/)?[^/]+/.exec(specifier)[0]))].sort()
  const { dependencies = {}, peerDependencies = {} } = JSON.parse(readText(path))
  return { name: directory.replace('packages/', ''), imported, dependencies, peerDependencies }
})

describe.each(packages)('$name', ({ name, imported, dependencies, peerDependencies }) => {
  test('imports only from the layers below it', () => {
    const own = imported.filter((other) => other.startsWith(OWN)).map((other) => other.replace(OWN, ''))
    expect(own.filter((other) => !ALLOWED_IMPORTS[name].includes(other))).toEqual([])
    if (name !== 'express') expect(imported).not.toContain('express')
    if (name !== 'koa') expect(imported).not.toContain('koa')
  })

  test('names exactly what it imports', () => {
    // A peer need not be imported: the MCP guard only works beside the SDK.
    expect(Object.keys(dependencies).sort()).toEqual(imported.filter((other) => !(other in peerDependencies)))
  })
})

test.each(['dependencies', 'peerDependencies'])('poppy-kit has the %s of its packages, and no others', (kind) => {
  const needed = packages.flatMap((each) => Object.entries(each[kind])).filter(([name]) => !name.startsWith(OWN))
  const toSpecifiers = (entries) => [...new Set(entries.map((entry) => entry.join('@')))].sort()
  expect(toSpecifiers(Object.entries(kit[kind]))).toEqual(toSpecifiers(needed))
})

/** Returns the files of its own package that `file` imports at run time. `import type` is erased, and `import { type }` is not. */
function getRuntimeImports(file) {
  return ts
    .createSourceFile(file, readText(file), ts.ScriptTarget.Latest)
    .statements.filter((node) => node.moduleSpecifier?.text.startsWith('.') && !(node.importClause ?? node).isTypeOnly)
    .map((node) => join(dirname(file), node.moduleSpecifier.text))
}

function findCycles(files, getImports) {
  const cycles = []
  const visited = new Set()
  const visitFile = (file, ancestors) => {
    if (ancestors.includes(file)) cycles.push([...ancestors.slice(ancestors.indexOf(file)), file].join(' > '))
    if (visited.has(file)) return
    visited.add(file)
    for (const imported of getImports(file)) visitFile(imported, [...ancestors, file])
  }
  for (const file of files) visitFile(file, [])
  return cycles
}

test('no source file is in a runtime import cycle', () => {
  expect(findCycles(['a'], (file) => ({ a: ['b'], b: ['a'] })[file])).toEqual(['a > b > a'])
  expect(findCycles(findFiles('packages/*/src/**/*.ts'), getRuntimeImports)).toEqual([])
})
