import { randomUUID } from 'node:crypto'
import { type SignOptions, signBrowserAssertion } from '@poppy-kit/agent'
import { type CompanyV01, createRecorder, INVALID_ORIGIN, skipForNoSession } from '../runner/company.ts'
import { assertCheck, CheckSkipped } from '../runner/findings.ts'
import { createResponseFailure, describeCookies, describeResponse, getSetCookies } from '../runner/responses.ts'
import type { SessionV01 } from '../sessions/session-v01.ts'

/** Checks that a signed-out browser can join, and that invalid assertions are rejected (0.1 §5). */
export async function checkWebsiteV01(
  company: CompanyV01,
  endpoint: string,
  session: SessionV01 | undefined,
): Promise<void> {
  const recorder = createRecorder(company, 'website')
  const postAssertion = (assertion: string) =>
    company.context.httpClient.send({ url: endpoint, form: { assertion }, headers: { accept: 'text/html' } })
  const assertAssertionRejected = async (assertion: string): Promise<true> => {
    const response = await postAssertion(assertion)
    if (response.status === 400) return true
    assertCheck(response.status !== 303, `It was accepted: ${describeResponse(response)}`)
    throw createResponseFailure(response, '400')
  }
  const isReachable = await recorder.runCheck(
    {
      rule: 'D01-WEB-7',
      check: 'The browser endpoint responds',
      fix: 'Route that URL to the endpoint, before any CSRF check.',
    },
    () => assertAssertionRejected('none'),
  )
  if (!isReachable) return

  const joinCheck = {
    rule: 'D01-WEB-7',
    check: "An agent's browser joins its Session",
    fix: 'Set the cookie, and respond with 303 to return_to.',
  }
  if (!session) return skipForNoSession(company, recorder, joinCheck)
  const returnTo = `${company.origin}/`
  const parameters = { userId: session.userId, sessionId: session.id, endpoint, returnTo }
  const signAssertion = (overrides?: SignOptions) => signBrowserAssertion(session.identity, parameters, overrides)
  const usedAssertion = await signAssertion()
  const cookies = await recorder.runCheck(joinCheck, async () => {
    const response = await postAssertion(usedAssertion)
    const trustFix = "A site may trust only some agents here. With the kit, add this one to browserSession's trust."
    if (response.status === 400) throw new CheckSkipped(describeResponse(response), trustFix)
    if (response.status !== 303 || response.redirect?.href !== returnTo)
      throw createResponseFailure(response, `303 to ${returnTo}`)
    return getSetCookies(response)
  })
  if (!cookies) return
  const attributes = [/;\s*secure\s*(;|$)/i, /;\s*httponly/i, /;\s*samesite=(lax|none)/i]
  recorder.recordCheck(
    { rule: 'D01-WEB-8', check: 'The Session cookie is protected', fix: 'Make it Secure; HttpOnly; SameSite=Lax.' },
    !cookies.some((line) => attributes.every((attribute) => attribute.test(line))) && describeCookies(cookies),
  )

  const rejectionCases: [rule: string, label: string, SignOptions | undefined][] = [
    ['D01-WEB-4', 'that was used before', undefined],
    ['D01-WEB-1', 'signed by another key', { key: session.unknownKey }],
    ['D01-WEB-2', 'without its typ', { header: { typ: undefined } }],
    ['D01-WEB-3', 'for another audience', { claims: { aud: INVALID_ORIGIN } }],
    ['D01-WEB-3', 'that is valid for an hour', { claims: { exp: Math.floor(Date.now() / 1000) + 3600 } }],
    ['D01-WEB-5', "for another user's Session", { claims: { sub: randomUUID() } }],
    ['D01-WEB-6', 'that returns to another site', { claims: { return_to: `${INVALID_ORIGIN}/` } }],
  ]
  for (const [rule, label, overrides] of rejectionCases) {
    const fix = 'Validate this, and respond with 400 and no cookie.'
    await recorder.runCheck({ rule, check: `A browser assertion ${label} is rejected`, fix }, async () =>
      assertAssertionRejected(overrides ? await signAssertion(overrides) : usedAssertion),
    )
  }
}
