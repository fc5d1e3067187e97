import type { ActivityEvent, AdminOperation, AgentChange, EventType } from '@poppy-kit/core'

/** An event in plain words. */
export interface Description {
  text: string
  /** The reason or the terms. */
  detail?: string
  isFailure?: boolean
}

type Describer<Type extends EventType> = (event: ActivityEvent<Type>, operation?: AdminOperation) => Description

const REJECTION_REASONS = new Map([
  ['sign_in_required', 'The customer has not signed this agent in.'],
  ['insufficient_scope', 'The customer did not give the agent this permission.'],
  ['rate_limited', 'The agent sent too many requests.'],
  ['extension_required', 'The agent cannot ask the customer for an approval.'],
  ['approval_declined', 'The site declined the approval.'],
])

const REVOCATION_TEXTS = {
  sign_out: 'The agent signed out',
  disconnect: 'The agent was disconnected from the account',
  account_refused: 'The sign-in ended, because the site no longer accepts the account',
  reuse: 'The sign-in ended, because a single-use code or token was used twice',
}

const HANDOFF_TEXTS = {
  requested: 'Asked for a person',
  joined: 'A staff member joined the conversation',
  cancelled: 'Withdrew the request for a person',
  unanswered: 'Nobody answered the request for a person',
  handed_back: 'The conversation was handed back to the assistant',
}

const TURN_FAILURES = {
  error: 'It failed with an error.',
  timeout: 'It took too long.',
  crashed: 'Its process stopped.',
  access_ended: "The agent's access ended.",
}

const SIGN_IN_METHODS = { direct: 'on the consent page', device: 'with a device code', mediated: 'through the agent' }

function describeTarget({ method, path, mcpMethod, tool }: ActivityEvent<'call.allowed' | 'call.refused'>): string {
  return tool === undefined ? (mcpMethod ?? `${method} ${path}`) : `the tool ${tool}`
}

function describeChange(verb: string): (event: AgentChange & { entry?: string; agentId?: string }) => Description {
  return (event) => ({
    text: `${event.author ?? "The site's code"} ${verb} ${event.entry ?? event.agentId}`,
    detail: event.reason && `Reason: ${event.reason}`,
  })
}

const DESCRIBERS: { [Type in EventType]?: Describer<Type> } = {
  'session.started': () => ({ text: 'Started a Session' }),
  'browser.joined': () => ({ text: 'Opened the website in its browser' }),
  'signin.completed': ({ method, scopes }) => ({
    text: `Signed in ${SIGN_IN_METHODS[method]}`,
    detail: `Permissions: ${scopes.join(', ') || 'none'}`,
  }),
  'signin.denied': ({ method }) => ({ text: `A sign-in ${SIGN_IN_METHODS[method]} was denied`, isFailure: true }),
  'grant.revoked': ({ reason }) => ({ text: REVOCATION_TEXTS[reason] }),
  'call.allowed': (event) => {
    const target = describeTarget(event)
    if (event.outcome === 'approval_required') return { text: `Was asked for the customer's approval at ${target}` }
    if (event.outcome === 'aborted') return { text: `Disconnected before ${target} had responded` }
    if (event.outcome === 'completed') return { text: `Called ${target}` }
    const detail =
      event.status < 400 ? 'The tool returned an error.' : `The site responded with status ${event.status}.`
    return { text: `Failed: ${target}`, detail, isFailure: true }
  },
  'call.refused': (event) => ({
    text: `Rejected: ${describeTarget(event)}`,
    detail: `${REJECTION_REASONS.get(event.error) ?? ''} ${event.description} (${event.error})`.trim(),
    isFailure: true,
  }),
  'limit.exceeded': ({ limit, reportOnly }) => ({
    text: `Exceeded the limit ${limit}${reportOnly ? ', which is not enforced' : ''}`,
  }),
  'agent.refused': ({ reason, reportOnly }) => ({
    text: reportOnly ? 'The agent lists would reject this agent' : 'The agent lists rejected this agent',
    detail: reason,
  }),
  'agent.unavailable': ({ reason }) => ({
    text: "The agent's metadata or keys could not be loaded",
    detail: reason,
    isFailure: true,
  }),
  'operator.unavailable': ({ reason }) => ({ text: "The operator's keys could not be loaded", detail: reason }),
  'operation.proposed': ({ operation: name }, operation) => ({
    text: `Offered for approval: ${operation?.summary ?? name}`,
  }),
  'operation.approved': ({ operation: name, approver }, operation) => ({
    text: `Approved by the ${approver === 'user' ? 'customer' : 'agent'}: ${operation?.summary ?? name}`,
  }),
  'operation.declined': ({ operation: name }, operation) => ({
    text: `Declined by the site: ${operation?.summary ?? name}`,
    isFailure: true,
  }),
  'operation.ended': ({ operation: name, state }, operation) => ({
    text: `${{ succeeded: 'Done', failed: 'Failed', cancelled: 'Cancelled' }[state]}: ${operation?.summary ?? name}`,
    detail: operation?.result?.summary,
    isFailure: state === 'failed',
  }),
  'operation.stuck': ({ operation: name }, operation) => ({
    text: `Outcome unknown: ${operation?.summary ?? name}`,
    isFailure: true,
  }),
  'operation.settled': ({ operation: name, state, author }) => ({ text: `${author} settled ${name} as ${state}` }),
  'conversation.started': ({ parentId }) => ({
    text: `Started a ${parentId ? 'Direct Conversation' : 'conversation'}`,
  }),
  'conversation.message': ({ role, author }) => ({
    text: role === 'user' ? 'Sent a message' : `${author === 'human' ? 'A staff member' : 'The assistant'} replied`,
  }),
  'conversation.handoff': ({ stage }) => ({ text: HANDOFF_TEXTS[stage], isFailure: stage === 'unanswered' }),
  'conversation.failed': ({ reason }) => ({
    text: 'The assistant did not reply',
    detail: TURN_FAILURES[reason],
    isFailure: true,
  }),
  'conversation.closed': () => ({ text: 'The conversation was closed' }),
  'agent.blocked': describeChange('blocked'),
  'agent.unblocked': describeChange('unblocked'),
  'agent.vetted': describeChange('vetted'),
  'agent.unvetted': describeChange('stopped vetting'),
  'agent.allowed': describeChange('allowed'),
  'agent.disallowed': describeChange('stopped allowing'),
  'agent.revoked': describeChange('revoked'),
}

/** `operation` is the event's operation, if it is still stored. */
export function describeEvent(event: ActivityEvent, operation: AdminOperation | undefined): Description {
  return (DESCRIBERS[event.type] as Describer<EventType> | undefined)?.(event, operation) ?? { text: event.type }
}
