import { PASSWORD } from 'rooms-shared'

/** A minimal browser for one user. It keeps cookies, opens pages and submits their forms. */
export class ScriptedBrowser {
  /** The HTML, URL and status of the last response. A redirect to another origin only sets `url`. */
  markup = ''
  url: URL
  status = 0
  readonly #origin: string
  readonly #user: string
  readonly #cookies = new Map<string, string>()

  constructor(origin: string, user: string) {
    this.#origin = origin
    this.#user = user
    this.url = new URL(origin)
  }

  get cookieHeader(): string {
    return [...this.#cookies.values()].join('; ')
  }

  /** Opens `url`, and logs in if it leads to the login page. */
  async openPage(url: string): Promise<void> {
    await this.#sendRequest(url)
    if (this.url.pathname === '/login') await this.clickButton('Log in', { user: this.#user, password: PASSWORD })
  }

  /**
   * Submits the first POST form that has `button`, which is a label or `name=value`. Every input is sent, including
   * unchecked boxes, unless `fields` replaces it.
   */
  async clickButton(button: string, fields: Record<string, string> = {}): Promise<void> {
    for (const [form] of this.markup.matchAll(/<form.*?<\/form>/gs)) {
      const buttonTag = form
        .matchAll(/(<button[^>]*>)([^<]*)/g)
        .find(([, tag = '', label]) =>
          [label, `${getAttribute(tag, 'name')}=${getAttribute(tag, 'value')}`].includes(button),
        )?.[1]
      if (!buttonTag) continue
      const body = new URLSearchParams(fields)
      for (const tag of [...(form.match(/<input[^>]*>/g) ?? []), buttonTag]) {
        const name = getAttribute(tag, 'name')
        if (name && !(name in fields)) body.append(name, getAttribute(tag, 'value'))
      }
      return this.#sendRequest(getAttribute(form, 'action'), body)
    }
    throw new Error(`${this.url.pathname} responded with status ${this.status}, and has no button "${button}".`)
  }

  async #sendRequest(target: string, body?: URLSearchParams): Promise<void> {
    this.url = new URL(target, this.url.origin === this.#origin ? this.url : this.#origin)
    if (this.url.origin !== this.#origin) return
    const headers = { accept: 'text/html', cookie: this.cookieHeader }
    const response = await fetch(this.url, { method: body ? 'POST' : 'GET', body, headers, redirect: 'manual' })
    for (const [pair = ''] of response.headers.getSetCookie().map((cookie) => cookie.split(';'))) {
      this.#cookies.set(pair.slice(0, pair.indexOf('=')), pair)
    }
    this.status = response.status
    this.markup = await response.text()
    const location = response.headers.get('location')
    if (location) await this.#sendRequest(location)
  }
}

function getAttribute(tag: string, name: string): string {
  const value = new RegExp(`\\s${name}="([^"]*)"`).exec(tag)?.[1] ?? ''
  return value.replace(/&(amp|#38);/g, '&')
}
