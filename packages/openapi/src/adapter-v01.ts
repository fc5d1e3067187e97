import { createErrorResponse, OAUTH_SCHEME, RATE_LIMITED, type VersionAdapter } from './published-document.ts'

const stringSchema = { type: 'string' }

const operationSchema = {
  type: 'object',
  required: ['operation_id', 'revision', 'state', 'summary'],
  properties: {
    operation_id: stringSchema,
    revision: { type: 'integer' },
    state: stringSchema,
    summary: stringSchema,
    terms: { type: 'object' },
    expires_at: { type: 'string', format: 'date-time' },
    user_approval_required: { type: 'boolean' },
    url: stringSchema,
  },
}

const FORBIDDEN = ['sign_in_required', 'insufficient_scope', 'access_denied']

/** Draft 0.1 §6, and version 1 of the Operations extension. */
export const ADAPTER_V01: VersionAdapter = {
  version: '0.1',
  tokenDescription: 'A Poppy Session Token, on every call: `Authorization: DPoP <token>`, with a proof in `DPoP`.',
  schemes: {},
  signedOut: { [OAUTH_SCHEME]: [] },
  errors: {
    401: createErrorResponse(
      'The token or its proof failed.',
      ['invalid_token', 'invalid_dpop_proof', 'use_dpop_nonce'],
      {},
      'WWW-Authenticate',
    ),
    403: createErrorResponse(
      'The user must sign in, or grant more scopes.',
      FORBIDDEN,
      { scope: stringSchema },
      'WWW-Authenticate',
    ),
    429: RATE_LIMITED,
  },
  approval: {
    parameters: [],
    responses: {
      202: {
        description: 'Nothing is done yet. Show the user the operation, then confirm it at the operations endpoint.',
        content: {
          'application/json': {
            schema: { type: 'object', required: ['operation'], properties: { operation: operationSchema } },
          },
        },
      },
      403: createErrorResponse(
        'The user must sign in or grant more scopes, or the agent lacks the operations extension.',
        [...FORBIDDEN, 'extension_required'],
        { scope: stringSchema, extension: stringSchema },
        'WWW-Authenticate',
      ),
    },
  },
}
