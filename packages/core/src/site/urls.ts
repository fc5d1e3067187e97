import { ConfigError, isLoopbackHost, parseSecureUrl } from '@poppy-kit/protocol'

/** The site's public URLs. */
export interface UrlOptions {
  /** The site's public origin, such as `https://rooms.example`. */
  origin: string
  /** Other origins that serve this site's APIs, such as `https://api.rooms.example`. */
  otherOrigins?: string[]
  /** The origins of the company's other websites. Each publishes its own `poppy.json`, and all share one issuer. */
  domains?: string[]
  /**
   * The OAuth issuer, which identifies the company. Defaults to `origin`; add a path if another issuer already uses the
   * origin.
   */
  issuer?: string
  /** The path under which the kit's endpoints live. Defaults to `/poppy`. */
  basePath?: string
  /** A path that a proxy strips before the application sees the request. */
  proxyPrefix?: string
}

/** Every URL that the site advertises or checks comes from here, never from `Host` or `X-Forwarded-*`. */
export class Urls {
  readonly origin: string
  /** Whether the origin is loopback, which alone allows `http:` and agents on this machine. */
  readonly local: boolean
  readonly issuer: string
  /** The origins that serve a `poppy.json`, starting with `origin`. */
  readonly websites: readonly string[]
  /** Every origin at which a request may arrive. */
  readonly origins: readonly string[]
  readonly proxyPrefix: string
  readonly #basePath: string

  constructor(options: UrlOptions) {
    this.origin = parseOrigin('origin', options.origin, true)
    this.local = isLoopbackHost(new URL(this.origin).hostname)
    this.issuer = this.#parseIssuer(options.issuer ?? this.origin)
    const domains = (options.domains ?? []).map((domain) => parseOrigin('domains', domain, this.local))
    const others = (options.otherOrigins ?? []).map((other) => parseOrigin('otherOrigins', other, this.local))
    this.websites = [...new Set([this.origin, ...domains])]
    this.origins = [...new Set([...this.websites, ...others, new URL(this.issuer).origin])]
    this.#basePath = parsePath('basePath', options.basePath ?? '/poppy')
    this.proxyPrefix = parsePath('proxyPrefix', options.proxyPrefix ?? '')
  }

  /** The path at which the application sees one of the kit's endpoints: `token` is `/poppy/token`. */
  path(endpoint: string): string {
    return `${this.#basePath}/${endpoint}`
  }

  /** The public URL of one of the kit's endpoints. */
  endpoint(endpoint: string, origin: string = this.origin): string {
    return this.publicUrl(this.path(endpoint), origin)
  }

  /** The public URL of an OAuth endpoint, which all of the company's domains share. */
  issuerEndpoint(endpoint: string): string {
    return this.endpoint(endpoint, new URL(this.issuer).origin)
  }

  /** The public URL of a path as the application sees it. */
  publicUrl(path: string, origin: string = this.origin): string {
    return origin + this.proxyPrefix + path
  }

  /** Every URL that an agent may have used to reach `path`. */
  publicUrls(path: string): string[] {
    return this.origins.map((origin) => this.publicUrl(path, origin))
  }

  /** Resolves the value of `option`, an application path or HTTPS URL, to an absolute URL. */
  resolve(option: string, pathOrUrl: string, origin: string = this.origin): string {
    const text = /^\/(?!\/)/.test(pathOrUrl) ? this.publicUrl(pathOrUrl, origin) : pathOrUrl
    const url = parseSecureUrl(text, this.local)
    if (!url) throw new ConfigError('invalid_url', `${option} must be a path that starts with "/", or an HTTPS URL.`)
    return url.href
  }

  /** The website that a `Host` header names. It only chooses among configured origins, and defaults to `origin`. */
  website(host: string | undefined): string {
    if (this.websites.length === 1 || !host) return this.origin
    const named = ['https://', 'http://'].map((scheme) => URL.parse(scheme + host)?.origin)
    return this.websites.find((origin) => named.includes(origin)) ?? this.origin
  }

  #parseIssuer(text: string): string {
    const url = parseSecureUrl(text, this.local)
    if (!url || url.search || url.hash) {
      throw new ConfigError('invalid_url', 'issuer must be an HTTPS URL with no query or fragment.')
    }
    return url.origin + url.pathname.replace(/\/+$/, '')
  }
}

function parseOrigin(option: string, text: string, allowLoopback: boolean): string {
  const url = parseSecureUrl(text, allowLoopback)
  if (url && url.href === `${url.origin}/`) return url.origin
  throw new ConfigError(
    'invalid_origin',
    `${option} must look like "https://rooms.example", with no path; received ${JSON.stringify(text)}. ` +
      'Plain http: is for localhost only. Put a path that a proxy strips in proxyPrefix.',
  )
}

/** Gives a path option one leading slash and no trailing one. The root is the empty string. */
export function parsePath(option: string, text: string): string {
  const segments = text.split('/').filter(Boolean)
  if (segments.some((segment) => !/^(?!\.\.?$)[\w.~-]+$/.test(segment))) {
    throw new ConfigError(
      'invalid_path',
      `${option} must be a plain path such as "/agents"; received ${JSON.stringify(text)}.`,
    )
  }
  return segments.map((segment) => `/${segment}`).join('')
}
