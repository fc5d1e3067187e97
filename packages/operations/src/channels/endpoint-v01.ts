import { assumeAccount, jsonReply, type Reply, type RequestContext, readJson, type SiteContext } from '@poppy-kit/core'
import { requireAuth } from '@poppy-kit/verifier'
import { createNotFoundError, RETRY_AFTER_HEADER } from '../errors.ts'
import type { OperationService } from '../service.ts'
import type { OperationRecord } from '../storage/record.ts'
import { encodeOperationV01, parseConfirmation } from '../versions/codec-v01.ts'
import { cancelOperationV01, confirmOperationV01, readOperationV01 } from '../versions/flow-v01.ts'

/** Whether the site serves version 1 of the extension, which has this endpoint and the confirmation page. */
export function isServedV01({ versions }: SiteContext): boolean {
  return versions.includes('0.1')
}

/** Reads, confirms or cancels an operation (Operations 1 §5). */
export async function handleEndpointV01(
  service: OperationService,
  ctx: RequestContext,
  [id = '', ...pathSegments]: string[],
): Promise<Reply> {
  const { site } = service
  const auth = await requireAuth(ctx, '0.1')
  await assumeAccount(ctx, auth)
  const action = pathSegments.join('/').toLowerCase()
  const isPost = ctx.method === 'POST'
  let record: OperationRecord
  if (!isPost && action === '') record = await readOperationV01(service, auth, id)
  else if (isPost && action === 'cancel') record = await cancelOperationV01(service, auth, id)
  else if (isPost && action === 'confirm') {
    record = await confirmOperationV01(service, ctx, auth, id, parseConfirmation(await readJson(ctx)))
  } else throw createNotFoundError()
  return jsonReply(200, encodeOperationV01(site, record), record.state === 'in_progress' ? RETRY_AFTER_HEADER : {})
}
