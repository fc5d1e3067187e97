import { z } from 'zod'
import type { Awaitable } from '../http/handler.ts'
import { functionSchema } from '../site/options.ts'

/** A language that the kit's pages are translated into. */
export type Language = 'en' | 'ca' | 'es'

/** The argument of a `render` hook: one of the kit's pages. */
export interface PageView {
  /** The page's language. */
  language: Language
  /** Plain text: escape it. */
  title: string
  /** The page's content as HTML, forms included, ready to go inside the site's own layout. */
  content: string
  /** The values from which `content` was rendered, as plain text. */
  data: Readonly<Record<string, unknown>>
  /** The Content Security Policy allows inline styles and scripts that carry this nonce. */
  nonce: string
}

/** The appearance and language of the kit's pages. */
export interface PageOptions<Host = unknown> {
  /** The company's logo: a path or an HTTPS URL. */
  logo?: string
  /** The colour of buttons, such as `#0f766e`. */
  color?: string
  /** Defaults to the browser's choice among English, Catalan and Spanish. */
  language?: Language
  /** The languages that the browser chooses among, such as those that your scopes are translated into. The first is the fallback. */
  languages?: readonly Language[]
  /** Replacements for the kit's wording, by key. */
  strings?: Partial<Record<Language, Record<string, string>>>
  /** Hooks that render a whole page, by page name. `default` renders the pages that have no hook. */
  render?: Record<string, { render(view: PageView, host: Host): Awaitable<string> }['render']>
}

export const LANGUAGES: readonly Language[] = ['en', 'ca', 'es']

export const pageOptionsSchema: z.ZodType<PageOptions> = z
  .strictObject({
    logo: z
      .string()
      .regex(/^(\/(?!\/)|https:\/\/)/, 'expected a path or an HTTPS URL')
      .optional(),
    color: z
      .string()
      .regex(/^#([\da-f]{3}){1,2}$/i, 'expected a colour such as "#0f766e"')
      .optional(),
    language: z.enum(LANGUAGES).optional(),
    languages: z.array(z.enum(LANGUAGES)).min(1).optional(),
    strings: z.partialRecord(z.enum(LANGUAGES), z.record(z.string(), z.string())).optional(),
    render: z.record(z.string(), functionSchema<(view: PageView, host: unknown) => Awaitable<string>>()).optional(),
  })
  .default({})
