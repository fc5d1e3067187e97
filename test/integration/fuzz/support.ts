import { once } from 'node:events'
import { request } from 'node:http'
import { text } from 'node:stream/consumers'
import * as fc from 'fast-check'
import { afterAll, beforeAll, expect } from 'vitest'
import { DECLARES_V01 } from '../../operations/requests.ts'
import { startSite } from '../../support/site.ts'
import { startAgentHost } from '../../support/wire-agent.ts'
import { mountAllMiddleware } from '../load/all-middleware.ts'

export const ORIGIN = 'https://rooms.example'
const HIGH_LIMIT = 1_000_000
const TIMEOUT_MS = 30_000

/** A site with every step. It allows only one registered agent, so no generated URL is fetched. */
export function useFuzzedSite(host, { parsers = false, hasCustomConsent = false } = {}) {
  const fixture = { hasCustomConsent }
  const mount = mountAllMiddleware({
    rateLimit: { limit: HIGH_LIMIT },
    browserSession: { joinPagesPerMinute: HIGH_LIMIT },
    conversations: { limits: { waitSeconds: 1, streamSeconds: 1 } },
    signIn: {
      consentUrl: hasCustomConsent ? '/poppy/consent' : undefined,
      limits: {
        anonymousSignInsPerMinute: HIGH_LIMIT,
        deviceGuesses: HIGH_LIMIT,
        mediatedFailureMs: 1,
        mediatedAgentFailures: HIGH_LIMIT,
      },
    },
  })
  beforeAll(async () => {
    const agents = await startAgentHost()
    fixture.agent = agents.addAgent({ origin: 'https://agent.example', ...DECLARES_V01 })
    await agents.close()
    const registered = [{ ...fixture.agent.metadata, jwks_uri: undefined, jwks: fixture.agent.jwks }]
    const withParsers = (parts) => {
      if (parsers) parts.app.use(...host.bodyParsers())
      mount(parts)
    }
    Object.assign(fixture, await startSite(host, withParsers, { origin: ORIGIN, agents: { allow: [], registered } }))
  })
  afterAll(() => fixture.close())
  return fixture
}

/** Sends header lines verbatim, including duplicates. Only an event stream may stay open. */
export async function sendLines({ url }, { method = 'GET', path, lines, body = '' }) {
  const host = lines.some(([name]) => name === 'host') ? [] : ['host', 'rooms.example']
  const headers = [...host, ...lines.flat(), 'content-length', String(Buffer.byteLength(body)), 'connection', 'close']
  const sent = request(url, { method, path, headers, agent: false, signal: AbortSignal.timeout(TIMEOUT_MS) })
  const [response] = await once(sent.end(Buffer.from(body)), 'response')
  const streams = response.headers['content-type']?.startsWith('text/event-stream')
  if (streams) response.destroy()
  return { status: response.statusCode, headers: response.headers, text: streams ? '' : await text(response) }
}

/** Checks a property `quickRuns` times, or FUZZ_SCALE times as often. `run` returns whether the input was accepted. */
export async function checkProperty(arbitrary, quickRuns, run) {
  const { FUZZ_SCALE, FUZZ_SEED = 9449 } = process.env
  const name = expect.getState().currentTestName
  const counts = { accepted: 0, rejected: 0 }
  const property = fc.asyncProperty(arbitrary, async (input) => {
    counts[(await run(input)) ? 'accepted' : 'rejected']++
  })
  // Each host and version gets a different seed.
  const seed = [...name].reduce((sum, char) => (sum * 31 + char.codePointAt(0)) | 0, Number(FUZZ_SEED))
  await fc.assert(property, { seed, numRuns: quickRuns * Number(FUZZ_SCALE ?? 1), unbiased: true, endOnFailure: true })
  if (FUZZ_SCALE) console.log(name, JSON.stringify(counts))
  expect(Math.min(counts.accepted, counts.rejected), 'both outcomes must occur').toBeGreaterThan(0)
}
