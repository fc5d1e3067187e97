type Callback = () => void

/**
 * The value of `req.session` or `ctx.session` during an agent's request. It implements the methods of the common
 * session libraries, without access to the site's session store or cookie.
 */
export class SessionStub {
  readonly #reset: () => void

  /**
   * `reset` replaces this stub with a new one. It is not cleared in place, because Passport copies from it afterwards.
   */
  constructor(reset: () => void) {
    this.#reset = reset
  }

  /** koa-session documents this as the test for "not logged in". */
  get isNew(): boolean {
    return !this.populated
  }

  get populated(): boolean {
    return Object.keys(this).length > 0
  }

  get isPopulated(): boolean {
    return this.populated
  }

  save(done?: Callback): Promise<void> {
    if (typeof done === 'function') setImmediate(done)
    return Promise.resolve()
  }

  reload(done?: Callback): Promise<void> {
    return this.save(done)
  }

  touch(done?: Callback): Promise<void> {
    return this.save(done)
  }

  manuallyCommit(): Promise<void> {
    return this.save()
  }

  /** express-session's takes a callback and starts empty. koa-session's is awaited and keeps the contents. */
  regenerate(done?: Callback): Promise<void> {
    return done ? this.destroy(done) : this.save()
  }

  destroy(done?: Callback): Promise<void> {
    this.#reset()
    return this.save(done)
  }

  toJSON(): object {
    return { ...this }
  }
}

/** Only for koa-session: under other libraries `session.maxAge` is the site's own data. */
export class SessionStubWithMaxAge extends SessionStub {
  readonly #options: { maxAge?: unknown }

  /** `options` is a copy of `ctx.sessionOptions`, so a change does not reach the real cookie. */
  constructor(reset: () => void, options: { maxAge?: unknown }) {
    super(reset)
    this.#options = options
  }

  get maxAge(): unknown {
    return this.#options.maxAge
  }
  set maxAge(maxAge: unknown) {
    this.#options.maxAge = maxAge
  }
}

/** The attributes of an express-session cookie with no options. */
const DEFAULT_COOKIE = { path: '/', httpOnly: true, expires: null, maxAge: null, originalMaxAge: null }

/** Only for express-session: under other libraries `session.id` is the site's own, and may be its login. */
export class SessionStubWithId extends SessionStub {
  readonly #id: string
  readonly #realCookie: object
  #cookie: object | undefined

  constructor(reset: () => void, id: string, realCookie: unknown) {
    super(reset)
    this.#id = id
    this.#realCookie = typeof realCookie === 'object' && realCookie ? realCookie : DEFAULT_COOKIE
  }

  get id(): string {
    return this.#id
  }

  /** A copy with the library's accessors, such as `maxAge`. Changes to it do not reach the real session. */
  get cookie(): object {
    this.#cookie ??= Object.assign(Object.create(Object.getPrototypeOf(this.#realCookie)), this.#realCookie)
    return this.#cookie as object
  }
  set cookie(_ignored: object) {}

  resetMaxAge(): this {
    return this
  }
}
