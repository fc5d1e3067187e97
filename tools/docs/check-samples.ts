// Type-checks the samples of the pages that are named, or of all: node tools/docs/check-samples.ts [page.md …]
import { relative } from 'node:path'
import { listPages, parseCodeBlocks, root } from './pages.ts'
import { findTypeErrors } from './samples.ts'

const named = process.argv.slice(2).map((path) => relative(root, path))
const errors = findTypeErrors((named.length > 0 ? named : listPages()).flatMap((page) => parseCodeBlocks(page)))
console.log(errors.join('\n') || 'Every sample compiles.')
process.exitCode = errors.length > 0 ? 1 : 0
