import type { PublishedDocument } from '../runner/company.ts'
import { type CheckRecorder, formatValue } from '../runner/findings.ts'

const STANDARD_SCOPES = ['poppy:read', 'poppy:write']

export function checkRulesV01(
  recorder: CheckRecorder,
  { document, raw }: Extract<PublishedDocument, { version: '0.1' }>,
): void {
  const { auth, apis, agent, web, extensions = {} } = document
  const needsSessions = agent ? 'agent' : web?.browser_session_endpoint && 'web.browser_session_endpoint'
  recorder.recordCheck(
    {
      rule: 'D01-DISC-5',
      check: 'auth is present if any endpoint requires a Session',
      fix: 'Draft 0.1 agents need an issuer to start a Session. With the kit: app.use(tokenEndpoint(site)).',
      // Listing APIs without an issuer is a valid first adoption step, which 1.0 agents can already use.
      warning: !needsSessions,
    },
    !auth && (needsSessions || apis) && `poppy.json has ${needsSessions || 'apis'} and no auth.`,
  )

  const custom = Object.keys(auth?.custom_scopes ?? {})
  const offered = [auth?.direct, auth?.device, auth?.mediated].flatMap((type) => type?.scopes ?? [])
  const reserved = [...custom, ...offered].filter(
    (name) => name.startsWith('poppy:') && !STANDARD_SCOPES.includes(name),
  )
  const undescribed = offered.filter((name) => !name.startsWith('poppy:') && !custom.includes(name))
  recorder.recordCheck(
    {
      rule: 'D01-SCOPE-3',
      check: "The company's own scopes are described, and outside poppy:",
      fix: 'Name each without that prefix, and describe it in auth.custom_scopes.',
    },
    reserved.length > 0
      ? `${formatValue(reserved[0])} has the reserved prefix.`
      : undescribed.length > 0 && `${formatValue(undescribed[0])} is offered and not described.`,
  )

  const unreadable = Object.keys(Object(raw.extensions)).filter((name) => !Object.hasOwn(extensions, name))
  recorder.recordCheck(
    { rule: 'D01-EXT-2', check: 'Agents can parse each extension', fix: 'Write each as { "version": "1", … }.' },
    unreadable.length > 0 && `Agents would ignore ${formatValue(unreadable)}.`,
  )
  recorder.recordCheck(
    {
      rule: 'VER-1',
      check: '1.0 agents can reach the linked document',
      fix: "Some parse this 0.1 document by 1.0's schema and fail. Unless 0.1 agents matter more, serve 1.0 at the well-known URL. With the kit: versions: ['1.0'].",
      warning: true,
    },
    Object.keys(extensions).length > 0 &&
      Object.keys(Object(raw.supported_versions)).some((name) => name.startsWith('1.')) &&
      'The document at the well-known URL is of draft 0.1, and has extensions.',
  )
  if (extensions.operations?.version !== '1') return
  recorder.recordCheck(
    { rule: 'OP01-1', check: 'The operations extension has an endpoint', fix: 'Add extensions.operations.endpoint.' },
    typeof extensions.operations.endpoint !== 'string' &&
      `extensions.operations.endpoint is ${formatValue(extensions.operations.endpoint)}. Expected a URL.`,
  )
}
