import { relative } from 'node:path'
import { renderTable } from './markdown.ts'
import { readText, root } from './pages.ts'

const RULE_ID = /\b(?:D01|V11?|VER|OP01)-(?:[A-Z]+-)?\d+\b/g

/** Tests of the agent client and of `poppy check`, which say nothing of what the middleware does. */
const CLIENT_TEST = /^test\/(agent|cli)\//

/** The part of Vitest's JSON report that is read here. */
export interface Report {
  testResults: { name: string; assertionResults: { fullName: string; title: string; status: string }[] }[]
}

export interface Rules {
  /** The ids of the MUST and DEF rules, by document. */
  required: Record<string, string[]>
  /** Rules that no test is expected for. */
  exempt: { ids: string[]; result: string; reason: string }[]
}

function groupTestsByRule(report: Report): Map<string, { file: string; title: string; status: string; ids: number }[]> {
  const byRule = new Map()
  for (const { name, assertionResults } of report.testResults) {
    for (const { fullName, title, status } of assertionResults) {
      const ids = new Set(fullName.match(RULE_ID))
      const test = { file: relative(root, name), title, status, ids: ids.size }
      for (const id of ids) byRule.set(id, [...(byRule.get(id) ?? []), test])
    }
  }
  return byRule
}

/** Each required rule, with its result and either a test that shows it or the reason why there is none. */
export function getRuleResults(report: Report, { required, exempt }: Rules): Record<string, string[][]> {
  const byRule = groupTestsByRule(report)
  const toRow = (id: string): string[] => {
    const tests = byRule.get(id) ?? []
    const exemption = exempt.find(({ ids }) => ids.includes(id))
    const failing = tests.filter(({ status }) => status !== 'passed')
    if (exemption && failing.length === 0) return [id, exemption.result, exemption.reason]
    if (tests.length === 0) return [id, 'no test', '']
    const ofCompany = tests.filter(({ file }) => !CLIENT_TEST.test(file))
    const candidates = [failing, ofCompany, tests].find(({ length }) => length > 0)
    const passed = ofCompany.length > 0 ? 'pass' : 'client only'
    // The test that names the fewest other rules says the most about this one.
    const [{ file, title, status }] = candidates.sort(
      (a, b) => a.ids - b.ids || `${a.file} ${a.title}`.localeCompare(`${b.file} ${b.title}`, 'en'),
    )
    const words = title
      .replace(RULE_ID, '')
      .replace(/^[\s:,]+/, '')
      .replace(/[[\]<>*_\\`]/g, '\\$&')
      .trim()
    return [id, { passed, failed: 'FAIL' }[status] ?? 'skipped', `${words} (\`${file}\`)`.trim()]
  }
  return Object.fromEntries(Object.entries(required).map(([document, ids]) => [document, ids.map(toRow)]))
}

export function renderConformancePage(report: Report): string {
  const documents = Object.entries(getRuleResults(report, JSON.parse(readText('tools/docs/rules.json'))))
  const kinds = [...new Set(documents.flatMap(([, rows]) => rows.map(([, result]) => result)))].sort()
  const columns = ['pass', ...kinds.filter((kind) => kind !== 'pass')]
  const counts = documents.map(([name, rows]) => [
    name,
    ...[rows, ...columns.map((kind) => rows.filter(([, result]) => result === kind))].map(({ length }) => `${length}`),
  ])
  return [
    '# Conformance',
    'Each rule that the protocol states with MUST, or defines as fact, and the result of the tests that are named ' +
      "for it. The ids are this project's, and so is the reading of the protocol: this is not an outside certification. " +
      '`pass` means that every test which names the rule passed, and the row shows one of them. `client only` ' +
      'means the same, but all of those tests are of the agent client or of `poppy check`, and none of the middleware.',
    'The kit departs from the protocol in three ways on purpose. It serves a page to a token in headers, within its scopes, because a guard cannot tell a page from an API (V1-WEB-8). It accepts `http:` on loopback, for development, and it ' +
      'lets a draft 0.1 document list `apis` with no `auth`, as a first step.',
    'The official validator (`kit/company/validate` in `personal-agent-protocol/personal-agent-protocol`, commit 1dccb1c) ' +
      'was run over TLS on loopback, without `--probe`, against Express 5 and Koa 3. It reported no failure and no warning ' +
      "after any of the seven steps, with the default `versions`, with `['1.0']` and with `['1.0', '0.1']`. With every step, " +
      "131 checks passed and 2 were skipped, or 129 and 4 with `['1.0']`. The validator never signs a user in.",
    'The TypeScript client of `datalayer/personal-agent-protocol` completed discovery, a conversation, Direct Sign-In, an ' +
      'API call, an approval, a refresh and sign-out on both frameworks, as a registered agent: in 1.0 at commit c7848e5, and ' +
      'in draft 0.1 at v0.24.0. For approvals in 1.0 it needs [1.0 first in `versions`](../steps/1-discovery.md#choosing-the-versions).',
    renderTable(['Document', 'Rules', ...columns], counts),
    ...documents.flatMap(([name, rows]) => [`## ${name}`, renderTable(['Rule', 'Result', 'Test or reason'], rows)]),
  ].join('\n\n')
}
