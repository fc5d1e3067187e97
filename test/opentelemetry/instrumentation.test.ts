import { context, SpanStatusCode, trace } from '@opentelemetry/api'
import { MeterProvider, MetricReader } from '@opentelemetry/sdk-metrics'
import { InMemorySpanExporter, NodeTracerProvider, SimpleSpanProcessor } from '@opentelemetry/sdk-trace-node'
import { instrumentSite } from 'poppy-kit/opentelemetry'
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest'
import { approveOperation, DECLARES_V1, proposeOperation } from '../operations/requests.ts'
import { hosts } from '../support/hosts.ts'
import { send } from '../support/site.ts'
import { mountRooms, useSite } from '../support/suite.ts'
import { waitUntil } from '../support/wait.ts'

class TestMetricReader extends MetricReader {
  async onForceFlush() {}
  async onShutdown() {}
}

// Registers the context manager, through which a span finds its parent.
beforeAll(() => new NodeTracerProvider().register({ propagator: null }))
afterAll(() => {
  trace.disable()
  context.disable()
})

function mountWithOperation(options) {
  const { app, site, kit, echo } = options
  const operation = kit.defineOperation(site, {
    name: 'book',
    scope: 'poppy:write',
    propose: () => ({ summary: 'Book the Loft', terms: { room: 'loft' } }),
    perform: () => ({ summary: 'Booked' }),
  })
  app.use(kit.operations(site))
  app.route('POST', '/bookings', kit.requireApproval(operation), echo)
  mountRooms(options)
}

describe.each(hosts)('on $name', (host) => {
  const suite = useSite(host, mountWithOperation)

  async function startInstrumentedSite() {
    const testSite = await suite.another()
    const [exporter, reader] = [new InMemorySpanExporter(), new TestMetricReader()]
    const stop = instrumentSite(testSite.site, {
      tracerProvider: new NodeTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] }),
      meterProvider: new MeterProvider({ readers: [reader] }),
    })
    async function getPoints(name) {
      const metrics = (await reader.collect()).resourceMetrics.scopeMetrics[0]?.metrics ?? []
      return metrics.find(({ descriptor }) => descriptor.name === name)?.dataPoints ?? []
    }
    const getSpan = (name) => exporter.getFinishedSpans().findLast((span) => span.name === name)
    return { testSite, exporter, stop, getPoints, getSpan }
  }

  test('verification has a span, with its key fetch and store call as children', async () => {
    const { testSite, getSpan } = await startInstrumentedSite()
    await suite.v1(testSite).call('/rooms')
    const { spanId } = getSpan('poppy.verify').spanContext()
    for (const name of ['poppy.fetch', 'poppy.store admit']) expect(getSpan(name).parentSpanContext.spanId).toBe(spanId)
    expect(getSpan('poppy.fetch').attributes).toEqual({ 'server.address': '127.0.0.1' })
  })

  test('an approved operation has a span, and no span holds a token', async () => {
    const { testSite, exporter, getSpan } = await startInstrumentedSite()
    const user = suite.v1(testSite, undefined, { extensions: DECLARES_V1 })
    await user.signIn()
    const operation = await proposeOperation(user, {})
    expect((await approveOperation(user, {}, operation)).status).toBe(200)
    expect(getSpan('poppy.operation book').attributes).toEqual({ 'poppy.operation.id': operation.operation_id })
    expect(JSON.stringify(exporter.getFinishedSpans().map(({ attributes }) => attributes))).not.toContain(
      user.tokens.access_token,
    )
  })

  test("a store failure is an error, and an agent's mistake is not", async () => {
    const { testSite, getSpan } = await startInstrumentedSite()
    const user = suite.v1(testSite)
    await user.call('/rooms', { headers: { 'poppy-session': 'not.a.jwt' } })
    expect(getSpan('poppy.verify')).toMatchObject({
      status: { code: SpanStatusCode.UNSET },
      attributes: { 'error.type': 'invalid_session' },
    })
    vi.spyOn(testSite.site.storage.store, 'admit').mockRejectedValue(new Error('down'))
    await user.call('/rooms')
    expect(getSpan('poppy.verify').status.code).toBe(SpanStatusCode.ERROR)
  })

  test('requests and rejections are counted, in series that do not grow with agents, paths or methods', async () => {
    const { testSite, getPoints } = await startInstrumentedSite()
    for (const [index, method] of ['PURGE', 'LINK', 'MKCOL'].entries()) {
      const user = suite.v1(testSite)
      await user.call(`/absent/${index}`, { method })
      await user.call(`/bookings?page=${index}`)
    }
    await waitUntil(async () => {
      const points = await getPoints('poppy.request.duration')
      expect(points.map(({ attributes, value }) => [attributes['http.request.method'], value.count]).sort()).toEqual([
        ['GET', 3],
        ['_OTHER', 3],
      ])
      expect(points[0].value.sum).toBeGreaterThan(0)
    })
    expect(await getPoints('poppy.rejections')).toMatchObject([
      { value: 3, attributes: { 'error.type': 'sign_in_required', 'poppy.version': '1.0' } },
    ])
  })

  test('a non-agent request, a store call outside a span, and a stopped instrumentation produce no span', async () => {
    const { testSite, exporter, stop } = await startInstrumentedSite()
    await send(`${testSite.url}/rooms`)
    await testSite.site.connectedAgents('ada')
    stop()
    expect((await suite.v1(testSite).call('/rooms')).status).toBe(200)
    expect(exporter.getFinishedSpans()).toEqual([])
  })
})
