import cookieSession from 'cookie-session'
import expressSession from 'express-session'
import koaSession from 'koa-session'
import { hosts } from '../../support/hosts.ts'

export const callSessionMethod = (session, method) => new Promise((resolve) => session[method](resolve))

/** Each library is configured to save and set its cookie as often as possible. `dumpStore()` serializes its store. */
const libraries = {
  express: [
    {
      library: 'express-session',
      cookies: ['connect.sid'],
      create() {
        const store = new expressSession.MemoryStore()
        const options = { secret: 'demo', store, resave: true, saveUninitialized: true, rolling: true }
        return { middleware: expressSession(options), dumpStore: () => JSON.stringify(store.sessions) }
      },
      operations: {
        save: (req) => callSessionMethod(req.session, 'save'),
        reload: (req) => callSessionMethod(req.session, 'reload'),
        regenerate: (req) => callSessionMethod(req.session, 'regenerate'),
        destroy: (req) => callSessionMethod(req.session, 'destroy'),
        touch: (req) => req.session.touch(),
        'remember me': (req) => Object.assign(req.session.cookie, { maxAge: 1e9 }),
      },
    },
    {
      library: 'cookie-session',
      cookies: ['session', 'session.sig'],
      create: () => ({ middleware: cookieSession({ secret: 'demo' }), dumpStore: () => '' }),
      operations: {
        clear: (req) => Object.assign(req, { session: null }),
        replace: (req) => Object.assign(req, { session: { ...req.session, theme: 'dark' } }),
      },
    },
  ],
  koa: [false, true].map((external) => ({
    library: external ? 'koa-session with a store' : 'koa-session',
    cookies: ['koa.sess', 'koa.sess.sig'],
    create(app) {
      const sessions = {}
      const store = {
        get: async (key) => structuredClone(sessions[key]),
        set: async (key, session) => void Object.assign(sessions, { [key]: session }),
        destroy: async (key) => void delete sessions[key],
      }
      app.keys = ['demo']
      const middleware = koaSession({ rolling: true, ...(external && { store }) }, app)
      return { middleware, dumpStore: () => JSON.stringify(sessions) }
    },
    operations: {
      save: (ctx) => ctx.session.save(),
      regenerate: (ctx) => ctx.session.regenerate(),
      manuallyCommit: (ctx) => ctx.session.manuallyCommit(),
      clear: (ctx) => Object.assign(ctx, { session: null }),
      replace: (ctx) => Object.assign(ctx, { session: { ...ctx.session, theme: 'dark' } }),
      'remember me': (ctx) => Object.assign(ctx.session, { maxAge: 1e9 }),
    },
  })),
}

/** Every session library on every host that it runs on. */
export const sessionSetups = hosts.flatMap((host) =>
  libraries[host.family].map((library) => ({ ...library, host, name: `${library.library} on ${host.name}` })),
)
