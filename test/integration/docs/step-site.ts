import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import Router from '@koa/router'
import express from 'express'
import expressSession from 'express-session'
import Koa from 'koa'
import koaSession from 'koa-session'
import ts from 'typescript6'
import type { Block } from '../../../tools/docs/pages.ts'

const users = { find: async (id) => (id === 'ada' ? { id } : undefined) }
const bookings = { count: async () => 2 }

/** What a reader has before step 1. `addRoutes` adds the routes that come after the kit's lines. */
const APPLICATIONS = {
  express() {
    const app = express().use(expressSession({ secret: 'demo', resave: false, saveUninitialized: false }))
    const ensureLoggedIn = (req, res, next) => (req.session.userId ? next() : res.redirect('/login'))
    const addRoutes = () =>
      app
        .get(['/', '/api/rooms'], (_req, res) => res.json({ rooms: ['loft'] }))
        .get('/login', (req, res) => res.json(Object.assign(req.session, { userId: 'ada' }).userId))
        .get(['/bookings', '/api/bookings', '/account'], ensureLoggedIn, (req, res) =>
          res.json({ of: req.session.userId }),
        )
    return { app, ensureLoggedIn, addRoutes }
  },
  koa() {
    const app = new Koa({ keys: ['demo'] })
    app.use(koaSession({}, app))
    const router = new Router()
    const ensureLoggedIn = (ctx, next) => (ctx.session.userId ? next() : ctx.redirect('/login'))
    const respondWith = (body) => (ctx) => Object.assign(ctx, { body: body(ctx) })
    const addRoutes = () => {
      router.get(
        ['/', '/api/rooms'],
        respondWith(() => ({ rooms: ['loft'] })),
      )
      router.get(
        '/login',
        respondWith((ctx) => Object.assign(ctx.session, { userId: 'ada' }).userId),
      )
      router.get(
        ['/bookings', '/api/bookings', '/account'],
        ensureLoggedIn,
        respondWith((ctx) => ({ of: ctx.session.userId })),
      )
      return app.use(router.routes()).callback()
    }
    return { app, router, ensureLoggedIn, addRoutes }
  },
}

/** The lines that `agentAccess` replaces. */
const BUNDLED_LINE = /^app\.use\((discovery|tokenEndpoint|verifier|rateLimit)\(/

/** The samples as a reader would join them: all the imports, the latest `createSite`, then the other lines in order. */
function joinSamples(samples: Block[]): string {
  const statements = samples.flatMap(({ code }) => [
    ...ts.createSourceFile('', code, ts.ScriptTarget.Latest, true).statements,
  ])
  const imported = new Map<string, string>()
  for (const { importClause, moduleSpecifier } of statements.filter(ts.isImportDeclaration)) {
    for (const { name } of importClause.namedBindings.elements) imported.set(name.text, moduleSpecifier.text)
  }
  const lines = statements.filter((each) => !ts.isImportDeclaration(each)).map((each) => each.getText())
  const isSite = (line) => line.startsWith('const site =')
  return [
    ...[...imported].map(([name, from]) => `import { ${name} } from '${from}'`),
    'export default ({ app, router, users, bookings, ensureLoggedIn, process }) => {',
    lines.findLast(isSite),
    ...lines.filter((line) => !isSite(line) && !(imported.has('agentAccess') && BUNDLED_LINE.test(line))),
    'return site }',
  ].join('\n')
}

/** Runs the blocks of the steps so far in a small site, with `directory` as its working directory. */
export async function createStepSite(host: Block['host'], blocks: Block[], directory: string, origin: string) {
  const file = join(directory, 'poppy.ts')
  writeFileSync(file, joinSamples(blocks.filter((block) => block.language === 'ts' && block.host === host)))
  for (const { language, code } of blocks) if (language === 'yaml') writeFileSync(join(directory, 'openapi.yaml'), code)
  const { default: addKit } = await import(file)
  const { addRoutes, ...names } = APPLICATIONS[host]()
  const before = process.cwd()
  process.chdir(directory)
  try {
    const site = addKit({ ...names, users, bookings, process: { env: { ORIGIN: origin } } })
    await site.ready()
    return { site, listener: addRoutes() }
  } finally {
    process.chdir(before)
  }
}
