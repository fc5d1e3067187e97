import { existsSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, test } from 'vitest'
import { findBrokenLinks, getRelativeLinks } from '../../../tools/docs/links.ts'
import { listPages, parseCodeBlocks, readText, root } from '../../../tools/docs/pages.ts'
import { findTypeErrors } from '../../../tools/docs/samples.ts'

const INVALID_PAGE = [
  '# Title',
  '[here](#title), [gone](gone.md), [no heading](reference/limits.md#gone), [outside](https://rooms.example/gone)',
  '<!-- hidden:',
  'declare const price: number -->',
  '```ts',
  'const total: number = price',
  'site.disconnect()',
  '```',
  '```ts koa',
  "app.get('/rooms', searchRooms)",
  '```',
].join('\n')

test('every sample compiles, and the invalid ones of a test page do not', () => {
  const errors = findTypeErrors([
    ...listPages().flatMap((page) => parseCodeBlocks(page)),
    ...parseCodeBlocks('invalid.md', INVALID_PAGE),
  ])
  expect(errors).toEqual([
    expect.stringMatching(/^invalid\.md:7: error TS2554/),
    expect.stringMatching(/^invalid\.md:10: error TS2339/),
  ])
})

test('every relative link leads to a file and a heading', () => {
  expect(listPages().flatMap((page) => findBrokenLinks(page))).toEqual([])
})

test('a link to a missing file or heading is found', () => {
  expect(findBrokenLinks('docs/invalid.md', INVALID_PAGE)).toEqual([
    'docs/invalid.md: gone.md',
    'docs/invalid.md: reference/limits.md#gone',
  ])
})

test('a page in the installed package links only to files that are installed', () => {
  const { files } = JSON.parse(readText('package.json'))
  const isInstalled = (path) => [...files, 'README.md', 'LICENSE'].some((entry) => `${path}/`.startsWith(`${entry}/`))
  const targets = listPages()
    .filter(isInstalled)
    .flatMap((page) =>
      getRelativeLinks(readText(page))
        .filter((link) => !link.startsWith('#'))
        .map((link) => join(dirname(page), link.split('#')[0])),
    )
  expect(targets).toContain('SECURITY.md')
  expect(targets.filter((target) => !isInstalled(target))).toEqual([])
})

test('every repository path that a page names exists', () => {
  const paths = listPages()
    .filter((page) => page !== 'docs/reference/conformance.md')
    .flatMap(
      (page) => readText(page).match(/(?<=`)(packages|test|tools(?!\/(list|call))|examples)\/[\w./-]+(?=`)/g) ?? [],
    )
  expect(paths).toContain('test/support')
  expect(paths.filter((path) => !existsSync(join(root, path)))).toEqual([])
})
