import {
  type MeterProvider,
  metrics,
  ProxyTracerProvider,
  SpanKind,
  SpanStatusCode,
  type TracerProvider,
  trace,
} from '@opentelemetry/api'
import { type Site, type SiteContext, type SiteEvent, toSiteContext } from '@poppy-kit/core'

/** Options for {@link instrumentSite}. */
export interface InstrumentationOptions {
  /** Defaults to the global tracer provider. */
  tracerProvider?: TracerProvider
  /** Defaults to the global meter provider, which must be registered before the call. */
  meterProvider?: MeterProvider
}

type Trace = NonNullable<SiteContext['hooks']['trace']>

const SCOPE_NAME = 'poppy-kit'

/** The semantic conventions' buckets for `http.server.request.duration`, with two more for sub-5 ms work. */
const BUCKETS_SECONDS = [0.0005, 0.001, 0.005, 0.01, 0.025, 0.05, 0.075, 0.1, 0.25, 0.5, 0.75, 1, 2.5, 5, 7.5, 10]

/** The semantic conventions report any other method as `_OTHER`. */
const KNOWN_METHODS = new Set('CONNECT DELETE GET HEAD OPTIONS PATCH POST PUT QUERY TRACE'.split(' '))

const NOOP_TRACER = new ProxyTracerProvider().getTracer(SCOPE_NAME)

const STORE_METHODS = ['get', 'write', 'list', 'admit', 'notify'] as const

const SPAN_KINDS: Record<Parameters<Trace>[0], SpanKind> = {
  verify: SpanKind.INTERNAL,
  store: SpanKind.CLIENT,
  fetch: SpanKind.CLIENT,
  operation: SpanKind.INTERNAL,
}

/**
 * Reports a site's spans and metrics to OpenTelemetry. Returns a function that stops it.
 * No attribute of a metric holds a value that an agent can choose, so the number of time series is bounded.
 *
 * @example
 * instrumentSite(site)
 */
export function instrumentSite(site: Site, options: InstrumentationOptions = {}): () => void {
  const { hooks, storage, agentCache } = toSiteContext(site)
  const tracer = (options.tracerProvider ?? trace).getTracer(SCOPE_NAME)
  const meter = (options.meterProvider ?? metrics).getMeter(SCOPE_NAME)
  const createHistogram = (name: string, description: string) =>
    meter.createHistogram(name, { description, unit: 's', advice: { explicitBucketBoundaries: BUCKETS_SECONDS } })
  const requestDuration = createHistogram('poppy.request.duration', "The duration of agents' requests.")
  const workDuration = createHistogram('poppy.work.duration', 'The duration of the work that each span covers.')
  const rejections = meter.createCounter('poppy.rejections', { description: 'Rejected requests.', unit: '{request}' })

  const traceWork: Trace = (work, name, run, attributes) => {
    const spanName = name ? `poppy.${work} ${name}` : `poppy.${work}`
    // Background polling would otherwise start a trace of its own for each store call.
    const isRoot = work === 'store' && !trace.getActiveSpan()
    return (isRoot ? NOOP_TRACER : tracer).startActiveSpan(
      spanName,
      { kind: SPAN_KINDS[work], attributes },
      async (span) => {
        const startedAt = performance.now()
        let errorType: string | undefined
        try {
          return await run()
        } catch (error) {
          // The message is omitted: one from the site's own code may hold personal data.
          const { status = 500, code, name: errorName } = Object(error)
          errorType = errorName ?? '_OTHER'
          span.setAttribute('error.type', typeof code === 'string' ? code : (errorType as string))
          // As for an HTTP server span, a client's mistake is not an error.
          if (status >= 500) span.setStatus({ code: SpanStatusCode.ERROR })
          throw error
        } finally {
          span.end()
          const metricAttributes = { 'poppy.work': spanName, ...(errorType && { 'error.type': errorType }) }
          workDuration.record((performance.now() - startedAt) / 1000, metricAttributes)
        }
      },
    )
  }

  function recordRequest(event: SiteEvent<'call.allowed' | 'call.refused'>): void {
    const attributes = {
      'http.request.method': KNOWN_METHODS.has(event.method) ? event.method : '_OTHER',
      'http.response.status_code': event.status,
      ...(event.version && { 'poppy.version': event.version }),
      ...(event.channel && { 'poppy.channel': event.channel }),
      ...(event.type === 'call.refused' && { 'error.type': event.error }),
    }
    requestDuration.record(event.durationMs / 1000, attributes)
    if (event.type === 'call.refused') rejections.add(1, attributes)
  }

  hooks.trace = traceWork
  const cleanups = [
    site.on('call.allowed', recordRequest),
    site.on('call.refused', recordRequest),
    ...STORE_METHODS.map((method) =>
      wrapMethod(storage, method, (run) => traceWork('store', method, run, { 'db.operation.name': method })),
    ),
    wrapMethod(agentCache.fetcher, 'fetchDocument', (run, url) =>
      traceWork('fetch', undefined, run, { 'server.address': URL.parse(String(url))?.hostname }),
    ),
  ]
  return () => {
    hooks.trace = undefined
    for (const cleanup of cleanups) cleanup()
  }
}

/** Shadows a prototype method on one instance, so that a site without instrumentation pays nothing. Returns the undo. */
function wrapMethod<Target extends object>(
  target: Target,
  name: keyof Target,
  wrapper: (run: () => Promise<unknown>, firstArgument: unknown) => Promise<unknown>,
): () => void {
  const method = Object.getPrototypeOf(target)[name]
  Reflect.set(target, name, (...args: unknown[]) => wrapper(() => method.apply(target, args), args[0]))
  return () => Reflect.deleteProperty(target, name)
}
