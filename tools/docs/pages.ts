import { globSync, mkdirSync, mkdtempSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'

export const root = fileURLToPath(new URL('../..', import.meta.url))

export function readText(path: string): string {
  return readFileSync(join(root, path), 'utf8').replaceAll('\r\n', '\n')
}

/** The repository's own files that match, relative to its root. */
export function findFiles(pattern: string, exclude: string[] = []): string[] {
  return globSync(pattern, { cwd: root, exclude: ['**/node_modules', '**/dist', ...exclude] }).sort()
}

export function listPages(): string[] {
  return findFiles('**/*.md', ['test'])
}

/** Creates a directory that git ignores, from which the tests' dependencies resolve. */
export function createTempDirectory(): string {
  const parent = join(root, 'test/dist')
  mkdirSync(parent, { recursive: true })
  return mkdtempSync(join(parent, 'samples-'))
}

export interface Block {
  page: string
  /** The page's line that holds the block's first line of code. */
  line: number
  language: string
  host: 'express' | 'koa'
  code: string
  /** Declarations from a `<!-- hidden: … -->` comment directly above the block. */
  hidden: string
}

const FENCE = /(?:<!-- hidden:((?:(?!-->).)*)-->\s*)?^( *)```(\w*)([^\n]*)\n(.*?)^\2```/dgms

export function parseCodeBlocks(page: string, text = readText(page)): Block[] {
  return [...text.matchAll(FENCE)].map(({ 1: hidden = '', 3: language, 4: label, 5: code, indices }) => ({
    page,
    line: text.slice(0, indices[5][0]).split('\n').length,
    language,
    host: label.trim() === 'koa' || /from '(poppy-kit\/)?koa'/.test(hidden + code) ? 'koa' : 'express',
    code,
    hidden,
  }))
}
