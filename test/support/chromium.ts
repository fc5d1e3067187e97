import { existsSync, readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { delimiter, join } from 'node:path'

const NAMES = ['chromium', 'chromium-browser', 'google-chrome']
const onPath = NAMES.flatMap((name) =>
  (process.env.PATH ?? '').split(delimiter).map((directory) => join(directory, name)),
)
const executablePath = process.env.CHROMIUM_PATH ?? onPath.find((path) => existsSync(path))

/** For `describe.skipIf(!hasChromium)`. */
export const hasChromium = executablePath !== undefined
if (!hasChromium) {
  console.warn('Skipping the Chromium suites. Get it with `apt install chromium`, or set CHROMIUM_PATH.')
}

/** A Playwright `Browser`. Launch one per file, take a `newContext()` per test, and `close()` it at the end. */
export async function launchChromium() {
  const { chromium } = await import('playwright-core')
  return chromium.launch({
    executablePath,
    args: [
      '--disable-gpu',
      '--disable-quic',
      '--no-first-run',
      '--disable-background-networking',
      '--disable-component-update',
      '--disable-sync',
    ],
  })
}

/** What axe-core finds wrong with a Playwright page, one line for each element at fault. */
export async function findAccessibilityViolations(page): Promise<string[]> {
  // Evaluated rather than added as a script, which the page's CSP would reject.
  const path = createRequire(import.meta.url).resolve('axe-core/axe.min.js')
  if (await page.evaluate("typeof axe === 'undefined'")) await page.evaluate(readFileSync(path, 'utf8'))
  const violations = await page.evaluate("axe.run({ resultTypes: ['violations'] }).then((all) => all.violations)")
  return violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`))
}
