import ts from 'typescript6'
import { renderTable } from './markdown.ts'
import { findFiles, readText } from './pages.ts'

/** Returns the entries of each `en: { 'page.key': 'text' }` object in a source file. */
function findEnglishStrings(path: string): string[][] {
  const rows = []
  const visitNode = (node: ts.Node): void => {
    if (ts.isPropertyAssignment(node) && node.name.text === 'en' && ts.isObjectLiteralExpression(node.initializer)) {
      rows.push(...node.initializer.properties.map(({ name, initializer }) => [`\`${name.text}\``, initializer.text]))
    }
    ts.forEachChild(node, visitNode)
  }
  visitNode(ts.createSourceFile(path, readText(path), ts.ScriptTarget.Latest))
  return rows
}

export function renderStringsPage(): string {
  const rows = findFiles('packages/*/src/**/*.ts').flatMap(findEnglishStrings)
  return [
    '# Page strings',
    "These are the keys of `pages.strings`, with their English text. A name in braces is a placeholder for a value. See [the kit's pages](../guides/sign-in.md).",
    renderTable(
      ['Key', 'English text'],
      rows.sort(([a], [b]) => a.localeCompare(b, 'en')),
    ),
  ].join('\n\n')
}
