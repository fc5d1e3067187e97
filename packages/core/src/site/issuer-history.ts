import { deriveId } from '@poppy-kit/protocol/node'
import { Table } from '../store/table.ts'
import type { SiteContext } from './site-context.ts'

const MAX_ISSUERS = 8

/** The issuers that sites of one name have used, oldest first. Unlike all other keys, its key is not per issuer. */
class IssuerHistoryTable extends Table<string[]> {
  override key(siteName: string): string {
    return `poppy:issuers{${deriveId(siteName)}}`
  }
}

/** Warns at the first start with a new issuer, because the records of the previous one are no longer read. */
export async function checkIssuerHistory(site: SiteContext): Promise<void> {
  const { issuer } = site.urls
  let previousIssuer: string | undefined
  await new IssuerHistoryTable(site.storage, 'issuers').update(site.name, (issuers = []) => {
    const isKnown = issuers.includes(issuer)
    previousIssuer = isKnown ? undefined : issuers.at(-1)
    return isKnown ? undefined : { value: [...issuers, issuer].slice(-MAX_ISSUERS) }
  })
  if (previousIssuer === undefined) return
  site.warn(
    'issuer_changed',
    `The issuer is ${issuer}, but this store has the records of ${JSON.stringify(site.name)} under ${previousIssuer}. ` +
      `Its sign-ins, blocks and revocations no longer apply. Pass createSite({ issuer: '${previousIssuer}' }) and keep ` +
      'serving that origin, or repeat the blocks and revocations.',
  )
}
