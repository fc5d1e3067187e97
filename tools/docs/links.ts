import { existsSync } from 'node:fs'
import { dirname, join } from 'node:path'
import GithubSlugger from 'github-slugger'
import { marked, type Token } from 'marked'
import { readText, root } from './pages.ts'

function parseTokens(text: string): Token[] {
  const tokens = []
  marked.walkTokens(marked.lexer(text), (token) => void tokens.push(token))
  return tokens
}

/** The anchors that GitHub gives a page's headings. */
function getAnchors(text: string): string[] {
  const slugger = new GithubSlugger()
  return marked
    .lexer(text)
    .filter(({ type }) => type === 'heading')
    .map((heading) => slugger.slug(heading.text.replace(/\[(.*?)\]\(.*?\)/g, '$1')))
}

/** Returns the relative URLs of a page's links and images. */
export function getRelativeLinks(text: string): string[] {
  const targets = parseTokens(text).flatMap((token) => {
    if (token.type === 'html') return [...token.text.matchAll(/\b(?:href|src|srcset)="(.*?)"/g)].map(([, url]) => url)
    return token.type === 'link' || token.type === 'image' ? [token.href] : []
  })
  return [...new Set(targets)].filter((target) => !URL.canParse(target))
}

/** Returns a page's relative links whose file or heading does not exist. */
export function findBrokenLinks(page: string, text = readText(page)): string[] {
  const isBroken = (target: string): boolean => {
    const [path, anchor] = decodeURI(target).split('#')
    if (!path) return !getAnchors(text).includes(anchor)
    const file = join(dirname(page), path)
    if (!existsSync(join(root, file))) return true
    return Boolean(anchor) && file.endsWith('.md') && !getAnchors(readText(file)).includes(anchor)
  }
  return getRelativeLinks(text)
    .filter(isBroken)
    .map((target) => `${page}: ${target}`)
}
