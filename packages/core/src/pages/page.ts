import { randomId } from '@poppy-kit/protocol/node'
import type { Reply } from '../http/reply.ts'
import type { RequestContext } from '../http/request-context.ts'
import type { SiteContext } from '../site/site-context.ts'
import { addFormGuard } from './form-guard.ts'
import { Html, html } from './html.ts'
import type { PageView } from './options.ts'
import { getLanguage } from './strings.ts'
import { createStyleSheet } from './styles.ts'

/** The input of {@link renderPage}. */
export interface Page {
  /** The name by which `pages.render` replaces it. */
  name: string
  /** The title, as plain text. */
  title: string
  /** The markup below the title. */
  content: Html
  /** The values that a `render` hook receives. */
  data?: PageView['data']
  /** Whether `content` has a `<form class="guarded">`, which ignores accidental and repeated clicks. */
  hasGuardedForm?: boolean
  /** The HTTP status code. Defaults to 200. */
  status?: number
  /** Headers that add to or replace the default ones. */
  headers?: Reply['headers']
}

/** Renders one of the kit's pages, with its own security headers instead of the site's. */
export async function renderPage(
  ctx: RequestContext,
  { name, title, content, data = {}, hasGuardedForm, ...reply }: Page,
): Promise<Reply> {
  const { site } = ctx
  const nonce = randomId()
  const { markup } = hasGuardedForm ? addFormGuard(content, nonce) : content
  const view = { language: getLanguage(ctx), title, content: markup, data, nonce }
  const render = site.pages.render?.[name] ?? site.pages.render?.default
  const allowed = `'self' 'nonce-${view.nonce}'`
  // No form-action: Chromium would also apply it to the redirect to the agent's callback.
  const policy = `default-src 'none'; style-src ${allowed}; img-src 'self' https:; frame-src data:; base-uri 'none'; frame-ancestors 'none'`
  return {
    status: reply.status ?? 200,
    headers: {
      'Content-Type': 'text/html; charset=utf-8',
      'Cache-Control': 'no-store',
      'Content-Security-Policy': render
        ? `${policy}; script-src ${allowed}; font-src 'self'`
        : hasGuardedForm
          ? `${policy}; script-src 'nonce-${nonce}'`
          : policy,
      'X-Frame-Options': 'DENY',
      'X-Content-Type-Options': 'nosniff',
      // Not no-referrer, under which browsers post our own forms with `Origin: null`.
      'Referrer-Policy': 'same-origin',
      ...reply.headers,
    },
    body: render ? await render(view, ctx.frameworkRequest) : renderLayout(site, view).markup,
  }
}

function renderLayout(site: SiteContext, { language, title, content, nonce }: PageView): Html {
  const { logo, color } = site.pages
  const logoImage = logo && html`<img src="${site.urls.resolve('pages.logo', logo)}" alt="">`
  return html`<!doctype html>
<html lang="${language}">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title} · ${site.name}</title>
<style nonce="${nonce}">${new Html(createStyleSheet(color))}</style>
</head>
<body>
<header><a href="${site.urls.proxyPrefix}/">${logoImage}${site.name}</a></header>
<main>
<h1>${title}</h1>
${new Html(content)}
</main>
</body>
</html>`
}
