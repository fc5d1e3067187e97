// Reads a request to a route whose own handler performs the operation.
import { parse } from 'node:querystring'
import { hasBody, type RequestContext, type RouteInput, readJson } from '@poppy-kit/core'
import { isJsonObject, ProtocolError } from '@poppy-kit/protocol'
import { isForm, readFormFields } from '../channels/form-fields.ts'
import { normalizeInput } from '../lifecycle/propose.ts'
import type { OperationService } from '../service.ts'
import { getMediaType, type HandlerRequest, isJsonType } from './request.ts'

const STORED_HEADERS = ['host', 'x-forwarded-host', 'content-type', 'accept', 'accept-language']

/** Returns the parsed body, reading it if no earlier parser has. Throws 415 for a body that the user cannot be shown. */
export async function readHandlerBody(ctx: RequestContext): Promise<unknown> {
  if (!hasBody(ctx)) return undefined
  const mediaType = getMediaType(ctx.headers['content-type'])
  const parsed = ctx.adapter.getParsedBody(ctx.frameworkRequest)
  const isParsed = ctx.request.readableEnded && typeof parsed === 'object' && !Buffer.isBuffer(parsed)
  if (isParsed && (isForm(ctx) || isJsonType(mediaType))) return parsed
  if (isForm(ctx)) await readFormFields(ctx)
  else if (mediaType === 'application/json') await readJson(ctx)
  else {
    throw new ProtocolError(
      415,
      'invalid_request',
      'This route requires approval, so Content-Type must be application/json or application/x-www-form-urlencoded.',
    )
  }
  return ctx.adapter.getParsedBody(ctx.frameworkRequest)
}

/** Reads the request's values, and returns them as `propose` receives them and as they are stored. */
export async function readHandlerRequest(
  service: OperationService,
  ctx: RequestContext,
  routeParams: object,
  ignoreFields: readonly string[],
): Promise<{ routeInput: RouteInput; handlerRequest: HandlerRequest }> {
  const body = normalizeInput(service, await readHandlerBody(ctx))
  const params = normalizeInput(service, routeParams) as RouteInput['params']
  const query = normalizeInput(service, parse(ctx.query, '&', '=', { maxKeys: 0 })) as RouteInput['query']
  const omitIgnored = <T>(fields: T): T =>
    isJsonObject(fields)
      ? (Object.fromEntries(Object.entries(fields).filter(([name]) => !ignoreFields.includes(name))) as T)
      : fields
  const received: Record<string, unknown> = { host: ctx.headers[':authority'], ...ctx.headers }
  const storedNames = STORED_HEADERS.filter((name) => received[name] !== undefined)
  return {
    routeInput: { params, query, body: body ?? {} },
    handlerRequest: {
      terms: { method: ctx.method, path: ctx.path, params, query: omitIgnored(query), body: omitIgnored(body ?? {}) },
      url: ctx.query ? `${ctx.path}?${ctx.query}` : ctx.path,
      headers: Object.fromEntries(storedNames.map((name) => [name, String(received[name])])),
      body,
    },
  }
}
