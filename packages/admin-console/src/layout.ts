import { type Content, createStyleSheet, Html, html, type Reply } from '@poppy-kit/core'
import type { ProtocolError } from '@poppy-kit/protocol'
import { randomId } from '@poppy-kit/protocol/node'
import type { ConsoleRequest, Section, View } from './context.ts'
import { getInbox } from './pages/inbox.ts'
import { CONSOLE_STYLES } from './styles.ts'

/** Replaces each `data-live` element with its current version. It keeps the focus, and never touches a form. */
const LIVE_UPDATE_SCRIPT = `
const title = document.title
async function updatePage() {
  const response = await fetch(document.body.dataset.liveUrl).catch(() => undefined)
  const markup = response?.ok ? await response.text().catch(() => '') : ''
  const page = new DOMParser().parseFromString(markup.slice(markup.indexOf('<body')), 'text/html')
  document.getElementById('offline').hidden = page.getElementById('waiting-count') !== null
  for (const element of document.querySelectorAll('[data-live]')) {
    const current = page.getElementById(element.id)
    if (!current || current.innerHTML === element.innerHTML) continue
    const href = element.contains(document.activeElement) && document.activeElement.getAttribute('href')
    element.replaceChildren(...current.childNodes)
    if (href) [...element.querySelectorAll('a')].find((link) => link.getAttribute('href') === href)?.focus()
  }
  const count = document.getElementById('waiting-count').textContent
  document.title = count ? '(' + count + ') ' + title : title
  setTimeout(updatePage, 2000)
}
setTimeout(updatePage, 2000)
`

/** Renders a page with the console's own layout and headers. The site's `pages.render` is for its customers' pages. */
export async function renderView(request: ConsoleRequest, view: View): Promise<Reply> {
  const { site, staff, toUrl } = request
  const nonce = randomId()
  const inbox = getInbox(site)
  const waitingCount = await inbox?.waiting().then(
    ({ length }) => length,
    () => 0,
  )
  const renderTab = (section: Section, label: Content): Html =>
    html`<a href="${toUrl(section)}"${section === view.section && html` aria-current="true"`}>${label}</a>`
  const page = html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${view.title} · ${site.name} admin</title>
<style nonce="${nonce}">${new Html(createStyleSheet(site.pages.color) + CONSOLE_STYLES)}</style>
</head>
<body data-live-url="${view.liveUrl ?? toUrl('inbox')}">
<header>
<p><strong>${site.name} admin</strong> <span class="soft">${staff.name ?? staff.id} · Times are UTC</span></p>
<nav aria-label="Admin console">
${renderTab('', 'Overview')}${renderTab('agents', 'Agents')}${renderTab('sessions', 'Sessions')}${renderTab('access', 'Access')}
${site.hooks.adminOperations && renderTab('operations', 'Operations')}
${inbox && renderTab('inbox', html`Inbox <span id="waiting-count" class="tag warn" data-live aria-live="polite">${!!waitingCount && `${waitingCount} waiting`}</span>`)}
</nav>
</header>
<main>
<p id="offline" class="notice" role="alert" hidden>This page is not updating. Check your connection and your login.</p>
<h1>${view.title}</h1>
${view.content}
</main>
${inbox && html`<script nonce="${nonce}">${new Html(LIVE_UPDATE_SCRIPT)}</script>`}
</body>
</html>`
  return {
    status: view.status ?? 200,
    headers: {
      'Content-Type': 'text/html; charset=utf-8',
      'Cache-Control': 'no-store',
      'Content-Security-Policy': `default-src 'none'; style-src 'nonce-${nonce}'; script-src 'nonce-${nonce}'; connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'`,
      'Cross-Origin-Resource-Policy': 'same-origin',
      'X-Frame-Options': 'DENY',
      'X-Content-Type-Options': 'nosniff',
      'Referrer-Policy': 'same-origin',
    },
    body: page.markup,
  }
}

export function createErrorView({ toUrl }: ConsoleRequest, { status, message }: ProtocolError): View {
  return {
    section: '',
    status,
    title: status === 404 ? 'Not found' : 'That did not work',
    content: html`<p>${message}</p><p><a class="button" href="${toUrl('')}">Go to the overview</a></p>`,
  }
}
