import { readFileSync } from 'node:fs'
import escapeHtml from 'escape-html'
import { getCsrfToken } from './csrf.ts'
import { STALE_FORM_MESSAGE } from './errors.ts'
import { type Fields, findStaffMember, getLoginUrl, type UserSession } from './login.ts'

export type Html = { markup: string }
type Content = Html | Html[] | string | number | false | undefined

/** What a page needs of Express's `req` or Koa's `ctx`. */
export interface PageRequest {
  session: UserSession
  query: Fields
  originalUrl: string
}

/** Without `no-store`, the Back button would show an account's pages after logout. */
export const RESPONSE_HEADERS: Record<string, string> = {
  'Cache-Control': 'no-store',
  'Content-Security-Policy': "default-src 'self'; style-src 'unsafe-inline'; frame-ancestors 'none'",
  'X-Content-Type-Options': 'nosniff',
}

const styles = { markup: readFileSync(new URL('styles.css', import.meta.url), 'utf8') }

/** A template tag that escapes every value except other templates. */
export function html(strings: TemplateStringsArray, ...values: Content[]): Html {
  const renderValue = (value: Content): string => {
    if (Array.isArray(value)) return value.map(renderValue).join('')
    if (typeof value === 'object') return value.markup
    return value === false || value === undefined ? '' : escapeHtml(String(value))
  }
  return { markup: String.raw({ raw: strings }, ...values.map(renderValue)) }
}

export function renderAlert(message: string): Html {
  return html`<p class="alert" role="alert">${message}</p>`
}

export function renderPostForm(session: UserSession, action: string, fields: Html): Html {
  return html`<form method="post" action="${action}">
    <input type="hidden" name="_csrf" value="${getCsrfToken(session)}">${fields}
  </form>`
}

export function renderPage(request: PageRequest, title: string, content: Html): string {
  return html`<!doctype html>
    <html lang="en">
    <meta charset="utf-8">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <title>${title} · Rooms</title>
    <style>${styles}</style>
    <header><a class="brand" href="/">Rooms</a><nav>${renderMenu(request)}</nav></header>
    <main><h1>${title}</h1>${request.query.stale === '1' && renderAlert(STALE_FORM_MESSAGE)}${content}</main>
    </html>`.markup
}

function renderMenu({ session, originalUrl }: PageRequest): Html {
  const { user } = session
  const loginUrl = /^\/login/i.test(originalUrl) ? originalUrl : getLoginUrl(originalUrl)
  if (!user) return html`<a href="/bookings">Bookings</a><a href="${loginUrl}">Log in</a>`
  return html`${findStaffMember(user) && html`<a href="/poppy/admin">Admin console</a>`}
    <a href="/bookings">Bookings</a>
    <a href="/poppy/agents">Connected agents</a>
    ${renderPostForm(session, '/logout', html`<button class="link">Log out ${user}</button>`)}`
}
