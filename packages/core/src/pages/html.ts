/** Markup that is safe to send. Only the {@link html} tag makes it. */
export class Html {
  readonly markup: string

  constructor(markup: string) {
    this.markup = markup
  }
}

export type Content = Html | string | number | false | undefined | readonly Content[]

/** A template tag that HTML-escapes every interpolated value except {@link Html}. Quote every attribute. */
export function html(markup: TemplateStringsArray, ...contents: Content[]): Html {
  return new Html(markup.reduce((page, piece, index) => page + toMarkup(contents[index - 1]) + piece))
}

function toMarkup(content: Content): string {
  if (content instanceof Html) return content.markup
  if (Array.isArray(content)) return content.map(toMarkup).join('')
  if (content === false || content === undefined) return ''
  return String(content).replace(/[&<>"']/g, (char) => `&#${char.charCodeAt(0)};`)
}
