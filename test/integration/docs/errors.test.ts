import { expect, test } from 'vitest'
import { parseTableRows } from '../../../tools/docs/markdown.ts'
import { findFiles, readText } from '../../../tools/docs/pages.ts'

const source = findFiles('packages/*/src/**/*.ts', ['packages/{agent,cli}']).map(readText).join('\n')
const findMatches = (text, pattern) => [...new Set([...text.matchAll(pattern)].map((match) => match[1]))]

function getListedCodes(heading) {
  const sections = readText('docs/reference/errors.md').split(/^## /m)
  const rows = parseTableRows(sections.find((section) => section.startsWith(heading)))
  return rows.flatMap(([cell]) => findMatches(cell, /`(\w+)`/g))
}

test.each([
  // A code that is not a literal is captured as written, and fails because no table can list it.
  ['Configuration errors', /new ConfigError\(\s*'?([^,']+)'?,/g, ['invalid_origin']],
  ['Configuration warnings', /\b(?:site|this)\??\.warn\(\s*'([^']+)',/g, ['development_public_origin']],
  [
    'Protocol errors',
    /(?:new ProtocolError\([^,]+,|\b(?:conflict|create(?:Dpop|Conflict)?Error)\(|\b(?:error|idConflictCode):)\s*'([a-z_]+)'/g,
    ['invalid_grant', 'use_dpop_nonce', 'request_id_conflict'],
  ],
])('"%s" lists every code in the source, and no other', (heading, pattern, knownCodes) => {
  const listed = getListedCodes(heading)
  const thrown = findMatches(source, pattern)
  expect(thrown).toEqual(expect.arrayContaining(knownCodes))
  expect(thrown.filter((code) => !listed.includes(code))).toEqual([])
  expect(listed.filter((code) => !source.includes(`'${code}'`))).toEqual([])
})
