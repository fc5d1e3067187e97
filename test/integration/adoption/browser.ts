import { parseForm } from '../../support/consent.ts'
import { send } from '../../support/site.ts'

/** A minimal browser with a cookie jar: it stores cookies, deletes expired ones, and sends all of them to every URL. */
export function createBrowser(base = '') {
  const jar = new Map()
  const browser = {
    jar,
    get cookie() {
      return [...jar].map(([name, value]) => `${name}=${value}`).join('; ') || undefined
    },
    storeCookies(response) {
      for (const cookie of response.cookies) {
        const [, name, value] = /^([^=]+)=([^;]*)/.exec(cookie)
        if (value === '' || /max-age=0|expires=Thu, 01 Jan 1970/i.test(cookie)) jar.delete(name)
        else jar.set(name, value)
      }
      return response
    },
    async open(url, init = {}) {
      const { href } = new URL(url, base || undefined)
      const response = await send(href, { ...init, headers: { cookie: browser.cookie, ...init.headers } })
      return browser.storeCookies({ ...response, url: href })
    },
    /** Opens a page and follows its redirects, but not one to a URL that contains `stopAt`. */
    async visit(url, { stopAt, ...init } = {}) {
      const response = await browser.open(url, { ...init, headers: { accept: 'text/html', ...init.headers } })
      const header = response.headers.get('location')
      const location = header ? new URL(header, response.url).href : undefined
      return location && !(stopAt && location.includes(stopAt))
        ? browser.visit(location, { stopAt })
        : { ...response, location }
    },
    /** Submits the first form of `page`, overriding its values with `fields`. An array is a repeated field. */
    submit(page, fields = {}, init?) {
      const form = parseForm(page.text)
      const overrides = Object.entries(fields).flatMap(([name, value]) => [value].flat().map((item) => [name, item]))
      const kept = form.fields.filter(([name]) => !(name in fields))
      return browser.visit(new URL(form.action, page.url).href, { ...init, form: [...kept, ...overrides] })
    },
    async join(user, options = {}) {
      return browser.storeCookies(await user.join({ headers: { cookie: browser.cookie }, ...options }))
    },
  }
  return browser
}

/** Returns the names of the cookies that `response` sets to a non-empty value, excluding the kit's own. */
export const getSiteCookieNames = (response) =>
  response.cookies.filter((cookie) => !/^__Host-poppy_|^[^=]+=;/.test(cookie)).map((cookie) => cookie.split('=')[0])
