import type { ActivityLog, Awaitable, Content, Form, Reply, RequestContext, SiteContext } from '@poppy-kit/core'
import { ProtocolError } from '@poppy-kit/protocol'

/** A member of the company's staff. */
export interface AdminUser {
  /** A stable id. Agents receive only a hash of it. */
  id: string | number
  /** The display name. Agents see it in a conversation. */
  name?: string
}

/** The options of `adminConsole`. */
export interface AdminConsoleOptions<Host = unknown> {
  /** The result of `createActivityLog`. */
  activityLog: ActivityLog
  /** Returns the staff member who sent the request. A falsy result is a 403. */
  authorize(request: Host): Awaitable<AdminUser | false | null | undefined | 0 | ''>
  /** Returns the account id for a search text, such as an e-mail address. Without it, staff search by account id. */
  findAccount?(query: string): Awaitable<string | number | null | undefined>
  /** Defaults to `/poppy/admin`, below the site's `basePath`. */
  path?: string
}

export type QueryParameters = Record<string, string | undefined>

/** One request of an authorized staff member. */
export interface ConsoleRequest {
  ctx: RequestContext
  site: SiteContext
  log: ActivityLog
  findAccount: AdminConsoleOptions['findAccount']
  staff: { id: string; name: string | undefined }
  /** How events name the staff member. */
  author: string
  csrfToken: string
  query: Form
  /** Returns the URL of a console page. Ids are query parameters, because a `client_id` is a URL. */
  toUrl(page: string, parameters?: QueryParameters): string
}

export type Section = '' | 'agents' | 'sessions' | 'access' | 'operations' | 'inbox'

export interface View {
  section: Section
  title: string
  content: Content
  status?: number
  /** The URL that the page polls for its `data-live` elements. Defaults to the inbox, for the navigation's count. */
  liveUrl?: string
}

export interface ConsolePage {
  GET(request: ConsoleRequest): Promise<View | Reply>
  POST?(request: ConsoleRequest, form: Form): Promise<View | Reply>
}

export const PAGE_SIZE = 50

export function createNotFoundError(message: string): ProtocolError {
  return new ProtocolError(404, 'not_found', message)
}
