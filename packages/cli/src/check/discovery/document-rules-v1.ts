import { type DocumentV1, type JsonObject, parseMediatedEntry } from '@poppy-kit/protocol'
import type { PublishedDocument } from '../runner/company.ts'
import { type CheckRecorder, formatValue } from '../runner/findings.ts'
import { isReleaseCandidate } from '../runner/version-adapters.ts'

export function checkRulesV1(recorder: CheckRecorder, published: Extract<PublishedDocument, { version: '1.0' }>): void {
  const { document, raw } = published
  checkAuth(recorder, document, raw)
  checkWeb(recorder, document)
  checkExtensions(recorder, document, raw)
  if (!document.agent || isReleaseCandidate(published)) return
  recorder.recordCheck(
    { rule: 'V1-CONV-1', check: 'Each conversation entry has a description', fix: 'Add a description to each entry.' },
    document.agent.protocols.some(({ description }) => !description) &&
      'An entry of agent.protocols has no description.',
  )
}

function checkAuth(recorder: CheckRecorder, { auth, agent, extensions }: DocumentV1, raw: JsonObject): void {
  const needsAccount = agent?.protocols.some(({ access }) => access === 'signed_in')
  const signIn = needsAccount ? 'access: "signed_in"' : extensions?.['mediated-sign-in'] && 'mediated-sign-in'
  recorder.recordCheck(
    { rule: 'V1-META-12', check: 'With auth.disabled, nothing needs a sign-in', fix: 'Remove one of the two.' },
    auth?.disabled && signIn && `poppy.json has auth.disabled and ${signIn}.`,
  )
  // Compare with `raw`, because the parser maps an unknown rating to "irreversible", as agents do.
  const rawHints = Object(Object(raw.auth).scope_hints)
  const [invalidScope] =
    Object.entries(auth?.scope_hints ?? {}).find(([name, hint]) => hint.changes !== rawHints[name]?.changes) ?? []
  recorder.recordCheck(
    { rule: 'V1-SCOPE-6', check: 'Scope hints use the defined ratings', fix: 'Use none, reversible or irreversible.' },
    invalidScope && `${formatValue(invalidScope)} has changes: ${formatValue(rawHints[invalidScope]?.changes)}.`,
  )
}

function checkWeb(recorder: CheckRecorder, { web = {}, agent, apis }: DocumentV1): void {
  const hasJoinEndpoint = web.browser_session_endpoint !== undefined
  recorder.recordCheck(
    {
      rule: 'V1-WEB-1',
      check: 'A disabled website has no join endpoint, and leaves another channel',
      fix: 'Remove web.disabled, or list agent or apis and no browser_session_endpoint.',
    },
    web.disabled &&
      (hasJoinEndpoint
        ? 'poppy.json has web.disabled and a browser_session_endpoint.'
        : !agent && !apis && 'poppy.json has only web.disabled.'),
  )
  recorder.recordCheck(
    { rule: 'V1-WEB-6', check: 'web.unscoped requires a join endpoint', fix: 'Remove it, or list the endpoint.' },
    web.unscoped && !hasJoinEndpoint && 'poppy.json has web.unscoped and no browser_session_endpoint.',
  )
}

function checkExtensions(recorder: CheckRecorder, { extensions = {}, web }: DocumentV1, raw: JsonObject): void {
  const isReadable = (name: string): boolean => {
    if (!Object.hasOwn(extensions, name)) return false
    try {
      if (name === 'mediated-sign-in')
        extensions[name]?.filter(({ version }) => version === '1').map(parseMediatedEntry)
      return true
    } catch {
      return false
    }
  }
  const unreadable = Object.keys(Object(raw.extensions)).filter((name) => !isReadable(name))
  recorder.recordCheck(
    {
      rule: 'V1-EXTEND-1',
      check: 'Agents can parse each extension',
      fix: 'Write each as an array, [{ "version": "1", … }], with the properties that the extension requires.',
    },
    unreadable.length > 0 && `Agents would ignore ${formatValue(unreadable)}.`,
  )
  recorder.recordCheck(
    {
      rule: 'V1-OP-2',
      check: 'An operations endpoint requires a join endpoint',
      fix: 'List web.browser_session_endpoint, or leave the operations endpoint out.',
    },
    extensions.operations?.some(({ endpoint }) => endpoint) &&
      !web?.browser_session_endpoint &&
      'poppy.json has an operations endpoint and no browser_session_endpoint.',
  )
}
