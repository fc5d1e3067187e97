import { type Html, html } from '@poppy-kit/core'

/** Renders each non-empty line of `text` as an escaped paragraph. */
export function renderParagraphs(text: string): Html {
  const lines = text.split('\n').filter((line) => line.trim())
  return html`${lines.map((line) => html`<p>${line}</p>`)}`
}
