import type { AdoptionStep, Check } from './findings.ts'
import type { HttpRequest } from './http-client.ts'

/** A request without side effects, which is sent with valid and with invalid credentials. */
export interface CallTarget {
  /** The adoption step that the endpoint belongs to. */
  step: AdoptionStep
  /** The request, without credentials. */
  request: HttpRequest
  /** `account`: requires a scope. `session`: a protocol endpoint. `open`: may ignore credentials. */
  access: 'account' | 'session' | 'open'
  /** The error code expected with a valid Session, because the requested resource does not exist. */
  expectedError?: string
  /** Whether it is a web page, for which a redirect or a 404 is acceptable. */
  isPage?: boolean
  /** In draft 0.1, the `resource` parameter of its token requests. */
  resource?: string
}

/** An endpoint of the protocol that `poppy.json` lists and that requires a Session. */
export interface ProtocolEndpoint {
  /** The rule that requires it to be reachable. */
  rule: Check['rule']
  /** Its name in the report. */
  name: string
  /** The request that tests it. */
  target: Omit<CallTarget, 'access'>
}

export function formatTargetName({ request }: CallTarget): string {
  const path = URL.parse(request.url)?.pathname.replace(/[\da-f-]{36}/, '{id}')
  return `${request.json ? 'POST' : 'GET'} ${path}`
}
