import {
  type AuthContext,
  type Awaitable,
  type Caller,
  defineHandler,
  functionSchema,
  type Handler,
  parseOptions,
  type RequestContext,
  type SiteContext,
  toAnonymousCaller,
} from '@poppy-kit/core'
import { invalidSession, ProtocolError } from '@poppy-kit/protocol'
import { withAuth } from '@poppy-kit/verifier'
import { z } from 'zod'
import { DirectoryCache } from './directories.ts'
import { ABSENT, type OperatorSignature, verifyOperatorSignatures } from './verify.ts'

export type { OperatorSignature }

/** The options of `operatorSignatures`. */
export interface OperatorSignaturesOptions<Host = unknown> {
  /** The only key directories to fetch. By default, any public HTTPS URL that an authenticated agent names is fetched. */
  directories?: readonly string[]
  /** Decides whether an agent's request continues. Any result other than `true` rejects it. By default, all continue. */
  accept?: (signature: OperatorSignature, caller: Caller, request: Host) => Awaitable<boolean>
}

const optionsSchema = z.strictObject({
  directories: z.array(z.string()).optional(),
  accept: functionSchema().optional(),
})

const resultsByRequest = new WeakMap<object, OperatorSignature>()

/**
 * Returns the result of `operatorSignatures` for Express's `req` or Koa's `ctx`. It is `undefined` for a non-agent
 * request, and before that middleware has run.
 */
export function getOperatorSignature(request: object): OperatorSignature | undefined {
  return resultsByRequest.get(request)
}

/**
 * Verifies the Web Bot Auth signature (RFC 9421) of each authenticated agent request. A signature identifies the
 * operator that runs the agent. It never authenticates the agent itself (1.0 §5.3).
 *
 * @example
 * app.use(operatorSignatures(site, { directories: ['https://agent.example'] }))
 */
export function operatorSignatures<Host>(
  site: SiteContext<Host>,
  options: OperatorSignaturesOptions<Host> = {},
): Handler {
  parseOptions('operatorSignatures', optionsSchema, options)
  const { accept } = options
  const directories = new DirectoryCache(site as SiteContext, options.directories)
  site.registry.register('operatorSignatures', { state: 'ephemeral' })

  async function getSignature(ctx: RequestContext, auth: AuthContext): Promise<OperatorSignature> {
    const { confirmation } = auth
    // A dispatched request has the signature of its confirmation.
    if (confirmation?.auth)
      return (
        resultsByRequest.get(confirmation.frameworkRequest as object) ?? getSignature(confirmation, confirmation.auth)
      )
    // A joined browser sends no credential header that could bind a signature to its Session.
    return auth.via === 'header' ? verifyOperatorSignatures(ctx, auth, directories) : ABSENT
  }

  async function checkRequest(ctx: RequestContext, auth: AuthContext): Promise<undefined> {
    const signature = await getSignature(ctx, auth)
    resultsByRequest.set(ctx.frameworkRequest as object, signature)
    if (!accept || (await accept(signature, toAnonymousCaller(auth.caller), ctx.frameworkRequest as Host)) === true)
      return undefined
    const reason = signature.reason ? ` ${signature.reason}` : ''
    const description = `This site's operator policy rejects the request. Its operator signature is ${signature.status}.${reason}`
    throw ctx.getHeader('poppy-session') === undefined
      ? new ProtocolError(403, 'access_denied', description)
      : invalidSession(description)
  }

  return defineHandler(site as SiteContext, (ctx) => withAuth(ctx, (auth) => auth && checkRequest(ctx, auth)))
}
