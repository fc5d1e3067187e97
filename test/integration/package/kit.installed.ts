import { mkdtempSync, readFileSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import ts from 'typescript6'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { root } from '../../../tools/docs/pages.ts'
import { createGitSnapshot, createProject, manifest, runCommand } from './projects.ts'

const SESSION_RESULTS = [{ agent: 'Errand' }, 'sign_in_required', { user: 'ada' }]
const EXPECTED_RESULTS = [...SESSION_RESULTS, ...SESSION_RESULTS]
const ENTRIES = Object.keys(manifest.exports)
  .filter((subpath) => subpath !== './package.json')
  .map((subpath) => join('poppy-kit', subpath))
const getToolPath = (name) => join(root, 'test/node_modules/.bin', name)
const withVersionRanges = (...names) => names.map((name) => `${name}@${manifest.devDependencies[name]}`)

const tempDirectory = mkdtempSync(join(tmpdir(), 'poppy-package-'))
const sources = { tarball: '', 'git URL': '' }
let packed

beforeAll(async () => {
  const { stdout } = await runCommand(root, 'npm', 'pack', '--json', '--pack-destination', tempDirectory)
  packed = JSON.parse(stdout)[0]
  sources.tarball = join(tempDirectory, packed.filename)
  sources['git URL'] = await createGitSnapshot(join(tempDirectory, 'poppy-kit.git'))
})
afterAll(() => rmSync(tempDirectory, { recursive: true }))

describe('the tarball', () => {
  test('is built without a warning', async () => {
    expect(await runCommand(root, 'npm', 'run', '--silent', 'build')).toEqual({ stdout: '', stderr: '' })
  })

  test('is small, and holds only the build and the manual', () => {
    console.log(`${packed.files.length} files, ${packed.size} bytes packed, ${packed.unpackedSize} unpacked`)
    expect(packed.size).toBeLessThan(1_500_000)
    const expected = /^(dist\/.*\.(c?js|d\.c?ts)|docs\/.*\.(md|png)|[A-Z]+\.md|LICENSE|package\.json)$/
    expect(packed.files.map(({ path }) => path).filter((path) => !expected.test(path))).toEqual([])
  })

  test('satisfies publint', async () => {
    expect((await runCommand(tempDirectory, getToolPath('publint'), '--strict', sources.tarball)).stdout).toContain(
      'All good',
    )
  })

  test('satisfies attw', async () => {
    const { stdout } = await runCommand(
      tempDirectory,
      getToolPath('attw'),
      '--no-definitely-typed',
      '--profile=node16',
      '--format=ascii',
      '--no-color',
      sources.tarball,
    )
    // A problem makes attw exit with an error.
    expect(stdout.match(/node16 \(from (CJS|ESM)\): 🟢/g)).toHaveLength(2 * (ENTRIES.length + 1))
  })

  test("the agent's entry reaches no Node module", () => {
    const reached = new Set([join(root, manifest.exports['./agent'].import)])
    for (const file of reached) {
      if (!file.startsWith(root)) continue
      for (const { fileName } of ts.preProcessFile(readFileSync(file, 'utf8')).importedFiles) {
        reached.add(fileName.startsWith('.') ? join(dirname(file), fileName) : fileName)
      }
    }
    expect(reached).toContain('jose')
    expect([...reached].filter((name) => /^(node:|undici)/.test(name))).toEqual([])
  })
})

describe.concurrent.each([
  ['npm', 'git URL'],
  ['pnpm', 'git URL'],
  ['npm', 'tarball'],
  ['pnpm', 'tarball'],
])('%s install of the %s', (manager, source) => {
  test('serves an agent by import and by require, and passes its own poppy check', async ({ skip }) => {
    // pnpm builds a package from git only when told that it may, by its URL and commit.
    const flags = manager === 'pnpm' && source === 'git URL' ? [`--allow-build=poppy-kit@${sources[source]}`] : []
    const directory = join(tempDirectory, `${manager} ${source}`)
    const site = await createProject(directory, manager, [
      ...flags,
      sources[source],
      ...withVersionRanges('express', 'lmdb'),
    ]).catch((error) => {
      // To build from git, pnpm verifies the pinned pnpm release, which needs a registry that serves signatures.
      skip(
        /PNPM_ENGINE_IDENTITY_MISMATCH.*has no registry signature/s.test(error.message),
        'The registry serves no signature for pnpm.',
      )
      throw error
    })
    for (const main of ['module/main.js', 'commonjs/main.js']) {
      const { stdout, stderr } = await site.run('node', main)
      expect([JSON.parse(stdout), stderr]).toEqual([EXPECTED_RESULTS, ''])
    }
  })
})

describe.each([
  { host: 'express', manager: 'npm', absent: ['koa', 'ioredis', 'lmdb', '@modelcontextprotocol/sdk', 'openid-client'] },
  {
    host: 'koa',
    manager: 'pnpm',
    absent: ['express', 'ioredis', 'lmdb', '@modelcontextprotocol/sdk', 'openid-client'],
  },
])('a site with $host alone, installed by $manager', ({ host, manager, absent }) => {
  const usable = ENTRIES.filter(
    (entry) => !/\/(express|koa|redis|postgres|opentelemetry|file-store)$/.test(entry) || entry.endsWith(host),
  )
  let site

  beforeAll(async () => {
    const types = withVersionRanges(`@types/${host}`, '@types/node')
    site = await createProject(join(tempDirectory, host), manager, [
      sources.tarball,
      ...withVersionRanges(host),
      ...types,
      'jest@latest',
    ])
  })

  test('has none of the other peers', async () => {
    const script = `for (const name of ${JSON.stringify([host, ...absent])})
      try { createRequire(require.resolve('poppy-kit')).resolve(name), console.log(name) } catch {}`
    const { stdout } = await site.run('node', '--eval', `const { createRequire } = require('module'); ${script}`)
    expect(stdout).toBe(`${host}\n`)
  })

  test('has one copy of the kit, whichever entry is loaded and however', async () => {
    site.write(
      'copies.cjs',
      `const entries = ['poppy-kit', 'poppy-kit/${host}']
      Promise.all(entries.map((entry) => import(entry))).then((imported) => {
        const all = [...imported, ...entries.map((entry) => require(entry))]
        console.log(['memoryStore', 'ConfigError'].map((name) => new Set(all.map((kit) => kit[name])).size).join())
      })`,
    )
    expect(await site.run('node', 'copies.cjs')).toEqual({ stdout: '1,1\n', stderr: '' })
    // The control: without require(esm), Node falls back on the CommonJS build.
    expect((await site.run('node', '--no-experimental-require-module', 'copies.cjs')).stdout).toBe('2,2\n')
  })

  test.each(['import', 'require'])(
    'changes no global when loaded by %s, the fetch dispatcher included',
    async (loader) => {
      site.write(
        'globals.cjs',
        `const readGlobals = () => Reflect.ownKeys(globalThis).map(String)
      const before = readGlobals()
      Promise.all(${JSON.stringify(usable)}.map((entry) => ${loader}(entry))).then(() => {
        const added = readGlobals().filter((name) => !before.includes(name))
        require('poppy-kit/${host}').createSite({ name: 'Rooms', origin: 'https://rooms.example' })
        const undici = require('module').createRequire(require.resolve('poppy-kit'))('undici')
        console.log(JSON.stringify({ added, isReplaced: undici.getGlobalDispatcher() instanceof undici.Agent }))
      })`,
      )
      const { added, isReplaced } = JSON.parse((await site.run('node', 'globals.cjs')).stdout)
      // Copies of zod share two properties, and Node installs its own dispatcher when `node:http` is imported.
      expect(added.filter((name) => !/^__zod_global|^Symbol\(undici\.globalDispatcher/.test(name))).toEqual([])
      expect(isReplaced).toBe(false)
    },
  )

  test('is loaded by require() in the latest Jest, with no configuration or flag', async () => {
    site.write(
      'commonjs/site.test.js',
      `test('an agent visits', async () => {
        for (const entry of ${JSON.stringify(usable)}) require(entry)
        const { memoryStore } = require('poppy-kit')
        expect(require('poppy-kit/${host}').memoryStore).toBe(memoryStore)
        const seen = await require('./visit.js').visit(require('./${host}-app.js').createApp, memoryStore())
        expect(seen).toEqual(${JSON.stringify(EXPECTED_RESULTS)})
      }, 60000)`,
    )
    expect((await site.run('node_modules/.bin/jest')).stderr).toMatch(/Tests: +1 passed, 1 total/)
  })

  test.concurrent.each([
    ['6', 'node16', 'node16', ['commonjs', 'module']],
    ['6', 'bundler', 'esnext', ['module']],
    ['7', 'nodenext', 'nodenext', ['commonjs', 'module']],
  ])('compiles with TypeScript %s under %s resolution, libraries checked', async (major, resolution, module, types) => {
    const entries = usable.map((entry, index) => `export * as entry${index} from '${entry}'`).join('\n')
    for (const type of types) site.write(`${type}/entries.ts`, entries)
    site.write(`tsconfig.${resolution}.json`, {
      compilerOptions: {
        module,
        moduleResolution: resolution,
        target: 'esnext',
        lib: ['esnext'],
        types: ['node'],
        strict: true,
        esModuleInterop: true,
        skipLibCheck: false,
        noEmit: true,
      },
      files: types.flatMap((type) => [`${type}/${host}-app.ts`, `${type}/visit.ts`, `${type}/entries.ts`]),
    })
    const tsc = join(root, major === '6' ? 'test/node_modules/typescript6' : 'node_modules/typescript', 'bin/tsc')
    expect((await site.run('node', tsc, '--project', `tsconfig.${resolution}.json`)).stdout).toBe('')
  })
})
