import Negotiator from 'negotiator'
import type { RequestContext } from '../http/request-context.ts'
import { LANGUAGES, type Language } from './options.ts'

/** Limits the cost of parsing `Accept-Language`. It fits about twenty weighted entries. */
const MAX_ACCEPT_LANGUAGE_LENGTH = 256

/** A page's strings in each language. `{name}` is a placeholder. */
export type Strings<Key extends string> = Record<Language, Record<Key, string>>

/** Returns plain text, which the `html` tag escapes. */
export type Translate<Key extends string> = (key: Key, values?: Record<string, string | number>) => string

export function createTranslator<Key extends string>(ctx: RequestContext, strings: Strings<Key>): Translate<Key> {
  const { site } = ctx
  const language = getLanguage(ctx)
  return (key, values = {}) => {
    const translation = site.pages.strings?.[language]?.[key] ?? strings[language][key]
    return translation.replace(/\{(\w+)\}/g, (placeholder, name) => String(values[name] ?? placeholder))
  }
}

/**
 * Returns the configured language, or the supported language with the highest `q` in `Accept-Language` (RFC 9110
 * §12.5.4).
 */
export function getLanguage(ctx: RequestContext): Language {
  const { site } = ctx
  if (site.pages.language) return site.pages.language
  const header = truncateAcceptLanguage(ctx.headers['accept-language'] ?? '')
  // Not `language(LANGUAGES)`: at equal `q` it prefers an exact match, so `es-MX, en` would select English.
  const tags = new Negotiator({ headers: { 'accept-language': header } }).languages()
  const { languages = LANGUAGES } = site.pages
  const subtags = tags.map((tag) => tag.toLowerCase().split('-')[0] as Language)
  return subtags.find((subtag) => languages.includes(subtag)) ?? languages[0] ?? 'en'
}

/** Truncates at a comma, because a partial entry could lose its `q`. */
function truncateAcceptLanguage(header: string): string {
  if (header.length <= MAX_ACCEPT_LANGUAGE_LENGTH) return header
  return header.slice(0, Math.max(0, header.lastIndexOf(',', MAX_ACCEPT_LANGUAGE_LENGTH)))
}
