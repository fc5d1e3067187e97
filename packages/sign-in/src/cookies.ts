import type { RequestContext, SiteContext } from '@poppy-kit/core'
import { parseCookie, stringifySetCookie } from 'cookie'

/** An HttpOnly cookie. On HTTPS it has the `__Host-` prefix, so that a sibling host cannot set it. */
export class HostCookie {
  readonly #name: string
  readonly #secure: boolean

  constructor(site: SiteContext, name: string) {
    // Some browsers reject a Secure cookie from http://localhost.
    this.#secure = site.urls.issuer.startsWith('https:')
    this.#name = this.#secure ? `__Host-${name}` : name
  }

  read({ headers }: RequestContext): string | undefined {
    return headers.cookie?.includes(this.#name) ? parseCookie(headers.cookie)[this.#name] || undefined : undefined
  }

  set({ response }: RequestContext, value: string, maxAge?: number): void {
    // SameSite=Lax, because users arrive by a cross-site link from the agent.
    const attributes = { path: '/', secure: this.#secure, httpOnly: true, sameSite: 'lax', maxAge } as const
    response.appendHeader('Set-Cookie', stringifySetCookie({ name: this.#name, value, ...attributes }))
  }

  clear(ctx: RequestContext): void {
    if (this.read(ctx)) this.set(ctx, '', 0)
  }
}
