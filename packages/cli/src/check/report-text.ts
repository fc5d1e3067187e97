import { styleText } from 'node:util'
import { escapeUnprintable } from '../escape-unprintable.ts'
import type { Report } from './report.ts'
import { ADOPTION_STEPS, type AdoptionStep, type Finding } from './runner/findings.ts'

const LABEL_STYLES = {
  done: ['done', 'green'],
  faulty: ['FAULTY', 'red'],
  partial: ['partly checked', 'yellow'],
  unchecked: ['not checked', 'yellow'],
  unverified: ['not verified', 'yellow'],
  absent: ['not yet', 'dim'],
  fault: ['FAULT', 'red'],
  warning: ['Warning', 'yellow'],
  skipped: ['Skipped', 'dim'],
} as const

type LabelFormatter = (kind: keyof typeof LABEL_STYLES, width?: number) => string

/** Formats `report` as text. The most important sections come last, where they stay visible in a terminal. */
export function formatReport({ target, steps, findings, requests }: Report, useColor: boolean): string {
  const formatLabel: LabelFormatter = (kind, width = 0) => {
    const [label, color] = LABEL_STYLES[kind]
    return (useColor ? styleText(color, label) : label) + ' '.repeat(Math.max(0, width - label.length))
  }
  const filterByResult = (result: Finding['result']): Finding[] =>
    findings.filter((finding) => finding.result === result)
  const paragraphs = (['skipped', 'warning', 'fault'] as const).flatMap((result) =>
    groupSimilarFindings(filterByResult(result)).map((group) => formatParagraph(formatLabel(result), group)),
  )
  const totals = [
    formatCount(filterByResult('fault').length, 'fault'),
    formatCount(filterByResult('warning').length, 'warning'),
    `${filterByResult('skipped').length} skipped`,
    `${filterByResult('pass').length} passed`,
  ]
  const summary = `${escapeUnprintable(target)}: ${totals.join(', ')}${requests ? ` (${formatCount(requests, 'request')})` : ''}.`
  return [...paragraphs, formatStepTable(steps, formatLabel), formatSignInHint(steps), summary]
    .filter(Boolean)
    .join('\n\n')
}

/** Groups findings with one cause, which often affects both versions or skips many checks. */
function groupSimilarFindings(findings: Finding[]): Finding[][] {
  const groups = Map.groupBy(findings, ({ seen, fix, result, check }) =>
    JSON.stringify([seen, fix, result !== 'skipped' && check]),
  )
  return [...groups.values()]
}

function formatParagraph(heading: string, group: Finding[]): string {
  const { result, check, seen, fix } = group[0] as Finding
  const sameCheck = group.filter((finding) => finding.check === check)
  const otherCount = group.length - sameCheck.length
  const rules = new Set(sameCheck.map(({ rule, version }) => (version ? `${rule} (${version})` : rule)))
  const lines = [
    `  rule: ${check}`,
    `  ${result === 'skipped' ? 'why: ' : 'seen:'} ${seen}`,
    ...(fix ? [`  fix:  ${fix}`] : []),
  ]
  const more = otherCount > 0 ? `, and ${otherCount} more` : ''
  return [`${heading} ${[...rules].join(', ')}${more}`, ...lines.map(escapeUnprintable)].join('\n')
}

function formatStepTable(steps: Report['steps'], formatLabel: LabelFormatter): string {
  const columns = Object.entries(steps)
  if (columns.length === 0) return ''
  const formatRow = (label: string, cells: string[]): string => (label.padEnd(24) + cells.join('')).trimEnd()
  const versions = columns.map(([version]) => `Poppy ${version}`.padEnd(16))
  const rows = Object.entries(ADOPTION_STEPS).map(([step, name], index) => {
    const cells = columns.map(([, states]) => formatLabel(states[step as AdoptionStep], 16))
    return formatRow(`${index + 1}. ${name}`, cells)
  })
  return [formatRow('Step', versions), ...rows].join('\n')
}

function formatSignInHint(steps: Report['steps']): string {
  const versions = Object.entries(steps).filter(([, states]) => Object.values(states).includes('unverified'))
  const version = versions.at(-1)?.[0]
  if (!version || version === '0.4') return ''
  const versionFlag = version === Object.keys(steps).at(-1) ? '' : ` --sign-in-version ${version}`
  return `What is "not verified" needs a signed-in agent. Add --sign-in${versionFlag}, and approve in a browser.`
}

function formatCount(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`
}
