export const formatInteger = (number) => Math.round(number).toLocaleString('en')

/** Prints a Markdown table. */
export function printTable(title, head, rows) {
  const line = (cells) => `| ${cells.join(' | ')} |`
  console.log([`\n### ${title}\n`, line(head), line(head.map(() => '---')), ...rows.map(line)].join('\n'))
}
