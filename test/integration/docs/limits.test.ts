import { expect, test } from 'vitest'
import { parseTableRows } from '../../../tools/docs/markdown.ts'
import { findFiles, readText } from '../../../tools/docs/pages.ts'

const SIZES = { KB: 1024, MB: 1024 ** 2, GB: 1024 ** 3 }
const SECONDS = { ms: 0.001, s: 1, minute: 60, hour: 3600, day: 86_400 }
const CONSTANTS = { HOUR: SECONDS.hour, DAY: SECONDS.day }

/** A default as the page writes it, in the unit that the option's name ends with. */
function parseAmount(option: string, text: string): number {
  const [figure, word = ''] = text.replaceAll(',', '').split(' ')
  const unit = word.replace(/(?<=..)s$/, '')
  const perSecond = option.endsWith('Ms') ? 1000 : option.endsWith('Days') ? 1 / SECONDS.day : 1
  return Math.round(Number(figure) * (unit in SECONDS ? SECONDS[unit] * perSecond : (SIZES[unit] ?? 1)))
}

test('limits.md has the default of every limit that is an option', () => {
  const stated = parseTableRows(readText('docs/reference/limits.md'))
    .map(([option, figure]) => [option.replaceAll('`', ''), figure])
    .map(([option, figure]) => `${option} = ${parseAmount(option, figure)}`)
  const coded = findFiles('packages/*/src/**/*.ts')
    .flatMap((path) => [...readText(path).matchAll(/(\w+): (?:positiveInteger|delay)\(([\dA-Z_ *]+)[,)]/g)])
    .map(([, option, product]) => {
      const factors = product.split(' * ').map((factor) => CONSTANTS[factor] ?? Number(factor.replaceAll('_', '')))
      return `${option} = ${factors.reduce((a, b) => a * b)}`
    })
  expect(coded).toContain('bodyBytes = 65536')
  expect(coded.filter((limit) => !stated.includes(limit))).toEqual([])
})
