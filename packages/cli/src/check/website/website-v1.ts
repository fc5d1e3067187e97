import { readJoinCode } from '@poppy-kit/agent'
import { type CompanyV1, createRecorder, joinUrl, skipForNoSession } from '../runner/company.ts'
import { assertCheck, type CheckRecorder, formatValue } from '../runner/findings.ts'
import type { HttpResponse } from '../runner/http-client.ts'
import {
  assertRejected,
  createResponseFailure,
  describeCookies,
  describeResponse,
  getCookieHeader,
  getSetCookies,
} from '../runner/responses.ts'
import { sendValidRequest } from '../sessions/calls-v1.ts'
import type { SessionV1 } from '../sessions/session-v1.ts'

const UNRELATED_COOKIE = 'poppy_check'

interface JoinPage {
  response: HttpResponse
  code: string
  cookie: string | undefined
}

/** Checks that a signed-out browser can join, and only by completing all three requests (1.0 §6). */
export async function checkWebsiteV1(company: CompanyV1, url: string, session: SessionV1 | undefined): Promise<void> {
  const { httpClient } = company.context
  const recorder = createRecorder(company, 'website')

  async function fetchJoinPage(): Promise<JoinPage> {
    const response = await httpClient.send({ url, headers: { accept: 'text/html', cookie: `${UNRELATED_COOKIE}=1` } })
    if (response.status !== 200) throw createResponseFailure(response)
    return { response, code: readJoinCode(response.text), cookie: getCookieHeader(response) }
  }
  function submitCode({ code, cookie }: JoinPage): Promise<HttpResponse> {
    return httpClient.send({
      url,
      form: { code },
      headers: { accept: 'text/html', origin: new URL(url).origin, cookie },
    })
  }
  async function checkCodeRejected(label: string, page: () => Promise<JoinPage>): Promise<void> {
    const fix = 'Accept a code once, after the agent has authorized it, and only with the cookie of its own page.'
    await recorder.runCheck({ rule: 'V1-JOIN-8', check: `A code ${label} is rejected`, fix }, async () => {
      const response = await submitCode(await page())
      assertCheck(response.status >= 400 && response.status < 500, describeResponse(response))
    })
  }

  const fix = 'Serve a form with a hidden field named code there, before any catch-all page.'
  const firstPage = await recorder.runCheck(
    { rule: 'V1-JOIN-1', check: 'The join page has a code', fix },
    fetchJoinPage,
  )
  if (!firstPage) return
  checkPage(recorder, firstPage.response)
  await checkCodeRejected('that no agent authorized', async () => firstPage)

  const joinCheck = {
    rule: 'V1-JOIN-9',
    check: "An agent's browser joins its Session",
    fix: 'Respond with 204 at /authorize. Then respond to the form with the Session cookie and a redirect.',
  }
  if (!session) return skipForNoSession(company, recorder, joinCheck)
  const sendAuthorization = async ({ code }: JoinPage): Promise<HttpResponse> =>
    sendValidRequest(company, await session.signRequest({ url: joinUrl(url, 'authorize'), json: { code } }))
  const authorizeCode = async (): Promise<JoinPage> => {
    const page = await fetchJoinPage()
    const response = await sendAuthorization(page)
    if (response.status !== 204) throw createResponseFailure(response, '204')
    return page
  }
  const usedPage = await recorder.runCheck(joinCheck, async () => {
    const page = await authorizeCode()
    const response = await submitCode(page)
    if (!response.redirect) throw createResponseFailure(response, 'a redirect')
    assertCheck(getSetCookies(response).length > 0, `${describeResponse(response)} It set no cookie.`)
    return page
  })
  if (!usedPage) return
  await checkCodeRejected('that was used before', async () => usedPage)
  await checkCodeRejected('from another browser', async () => ({ ...(await authorizeCode()), cookie: undefined }))
  await checkCodeRejected("with another page's cookie", async () => {
    const { cookie } = await fetchJoinPage()
    return { ...(await authorizeCode()), cookie }
  })
  await checkCodeRejected('whose first submission failed', async () => {
    const page = await authorizeCode()
    await submitCode({ ...page, cookie: undefined })
    return page
  })
  await recorder.runCheck(
    {
      rule: 'V1-JOIN-6',
      check: 'A code is authorized only once',
      fix: 'Respond with 400 invalid_request the second time.',
    },
    async () => assertRejected(await sendAuthorization(await authorizeCode()), [400], 'invalid_request'),
  )
}

function checkPage(recorder: CheckRecorder, response: HttpResponse): void {
  const cookies = getSetCookies(response)
  const sameSiteCookies = cookies.filter(
    (line) => /;\s*samesite=(strict|lax)/i.test(line) && !/;\s*domain=/i.test(line),
  )
  recorder.recordCheck(
    {
      rule: 'V1-JOIN-5',
      check: 'The join page leaves other cookies unchanged',
      fix: 'Set only the join cookie there.',
    },
    response.headers.getSetCookie().some((line) => line.startsWith(`${UNRELATED_COOKIE}=`)) &&
      `It changed the cookie ${UNRELATED_COOKIE}, which the browser sent.`,
  )
  recorder.recordCheck(
    {
      rule: 'V1-JOIN-3',
      check: 'A cookie binds the code to the browser',
      fix: 'Set a __Host- cookie that is Secure; HttpOnly; SameSite=Strict.',
      // Without the prefix, the cookie is still safe if no sibling host is untrusted.
      warning: sameSiteCookies.length > 0,
    },
    !sameSiteCookies.some((line) => line.startsWith('__Host-')) && describeCookies(cookies),
  )
  const getHeader = (name: string): string | undefined => response.headers.get(name) ?? undefined
  const securityHeaders = [
    ['cached', 'Cache-Control', 'no-store', /no-store/i],
    ['framed', 'Content-Security-Policy', "frame-ancestors 'none'", /frame-ancestors 'none'/i],
    ['accessed by its opener', 'Cross-Origin-Opener-Policy', 'same-origin', /^same-origin/i],
  ] as const
  for (const [label, name, value, pattern] of securityHeaders) {
    const isProtected =
      pattern.test(getHeader(name) ?? '') || (label === 'framed' && /^deny$/i.test(getHeader('x-frame-options') ?? ''))
    recorder.recordCheck(
      { rule: 'V1-JOIN-4', check: `The join page cannot be ${label}`, fix: `Send ${name}: ${value}.` },
      !isProtected && `${name} is ${formatValue(getHeader(name))}.`,
    )
  }
}
