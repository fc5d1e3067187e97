import { marked } from 'marked'

export function renderTable(head: string[], rows: string[][]): string {
  const line = (cells: string[]) =>
    `| ${cells.map((cell) => cell.replace(/\s*\n\s*/g, ' ').replaceAll('|', '\\|')).join(' | ')} |`
  return [line(head), `|${'---|'.repeat(head.length)}`, ...rows.map(line)].join('\n')
}

/** Returns the cells of every table row in `text`. */
export function parseTableRows(text: string): string[][] {
  return marked
    .lexer(text)
    .flatMap((token) => (token.type === 'table' ? token.rows : []))
    .map((row) => row.map((cell) => cell.text))
}
