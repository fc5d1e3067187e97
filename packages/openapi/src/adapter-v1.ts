import { createErrorResponse, RATE_LIMITED, type VersionAdapter } from './published-document.ts'

const stringSchema = { type: 'string' }

const approvalProperties = {
  operation: {
    type: 'object',
    required: ['operation_id', 'revision', 'terms', 'expires_at'],
    properties: {
      operation_id: stringSchema,
      revision: stringSchema,
      summary: stringSchema,
      terms: { type: 'object' },
      expires_at: { type: 'string', format: 'date-time' },
    },
  },
  operation_id: stringSchema,
  revision: stringSchema,
  reason: stringSchema,
  alternative: { type: 'object' },
  extension: stringSchema,
  scope: stringSchema,
}

/** 1.0 §7, and version 3 of the Operations extension. */
export const ADAPTER_V1: VersionAdapter = {
  version: '1.0',
  tokenDescription: 'The access token of a Poppy sign-in, sent under the scheme that its `token_type` names.',
  schemes: {
    poppySession: {
      type: 'apiKey',
      in: 'header',
      name: 'Poppy-Session',
      description: 'A new Session JWT for each call, together with `Poppy-Version`.',
    },
  },
  signedOut: { poppySession: [] },
  errors: {
    400: createErrorResponse('The Session, the version or the request is invalid.', [
      'invalid_session',
      'session_ended',
      'version_unsupported',
      'invalid_request',
    ]),
    401: createErrorResponse(
      'The user must sign in, or the token failed.',
      ['sign_in_required', 'invalid_token', 'invalid_dpop_proof', 'use_dpop_nonce'],
      { scope: stringSchema },
      'WWW-Authenticate',
    ),
    403: createErrorResponse(
      'The user must grant more scopes.',
      ['insufficient_scope', 'access_denied'],
      { scope: stringSchema },
      'WWW-Authenticate',
    ),
    429: RATE_LIMITED,
  },
  approval: {
    parameters: [
      {
        name: 'Poppy-Approval',
        in: 'header',
        description: "The user's approval of the operation that the same request returned before.",
        schema: stringSchema,
      },
    ],
    responses: {
      403: createErrorResponse(
        'Nothing was done. On `approval_required`, show the user the operation and repeat the request with `Poppy-Approval`.',
        ['approval_required', 'approval_declined', 'extension_required', 'insufficient_scope', 'access_denied'],
        approvalProperties,
      ),
      503: createErrorResponse(
        'The approved action may still be running. Repeat the request later.',
        ['operation_in_progress', 'temporarily_unavailable'],
        { operation_id: stringSchema },
        'Retry-After',
      ),
    },
  },
}
