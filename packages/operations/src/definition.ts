import {
  type ApprovedOperation,
  type Awaitable,
  type Caller,
  type Decline,
  functionSchema,
  type OperationResult,
  type Proposal,
  parseOptions,
  type Site,
  toSiteContext,
} from '@poppy-kit/core'
import { ConfigError } from '@poppy-kit/protocol'
import { z } from 'zod'
import { getOperationService } from './service.ts'

export type { ApprovedOperation, Decline, OperationResult, Proposal }

/** A schema of Zod, Valibot, ArkType or any other library that implements Standard Schema. */
export interface InputSchema<Input> {
  /** The Standard Schema properties. */
  readonly '~standard': {
    /** Returns the parsed value, or the validation issues. */
    validate(value: unknown): Awaitable<{ value: Input; issues?: undefined } | { issues: readonly InputIssue[] }>
    /** Used for type inference only. */
    readonly types?: { readonly output: Input }
  }
}

interface InputIssue {
  readonly message: string
  readonly path?: readonly (PropertyKey | { readonly key: PropertyKey })[]
}

/** The options of `defineOperation`. */
export interface OperationDefinition<Input, Terms extends object, Data> {
  /** Stored with each operation, so keep it the same from one release to the next. */
  name: string
  /** The required scopes. Use `null` for an action that uses no account: its hooks never receive one. */
  scope: string | readonly string[] | null
  /**
   * Validates the agent's input on every channel, and rejects invalid input with 400. Without it, `propose` must
   * validate.
   */
  schema?: InputSchema<Input>
  /** Computes the terms. It runs again at each approval, so it must have no side effects. */
  propose(input: Input, caller: Caller): Awaitable<Proposal<Terms>>
  /**
   * Performs the action, at most once. Any error other than an `OperationError` leaves the outcome unknown. Without it,
   * the approved request continues to the route's own handler, and only `requireApproval` accepts the operation.
   */
  perform?(operation: ApprovedOperation<Terms>, caller: Caller): Awaitable<OperationResult<Data>>
  /**
   * Resolves an unknown outcome: returns the result, throws an `OperationError`, or returns `undefined` to retry later.
   */
  reconcile?(operation: ApprovedOperation<Terms>, caller: Caller): Awaitable<OperationResult<Data> | undefined>
  /** Returns a `Decline` to decline a valid approval, or `undefined` to accept it. */
  decline?(operation: ApprovedOperation<Terms>, caller: Caller): Awaitable<Decline | undefined>
}

/** An action that the user approves first. */
export interface Operation<Input = unknown, Terms extends object = object, Data = unknown>
  extends Readonly<Omit<OperationDefinition<Input, Terms, Data>, 'scope'>> {
  /** The site that the operation is defined on. */
  readonly site: Site
  /** The required scopes. Empty if the action uses no account. */
  readonly scopes: readonly string[]
}

const definitionSchema = z.strictObject({
  name: z.string().regex(/^[\w.-]{1,64}$/, 'expected a short name such as "book-room"'),
  scope: z.union(
    [z.string(), z.array(z.string()).min(1), z.null()],
    'expected a scope, an array of scopes, or null for an action that uses no account',
  ),
  schema: z
    .custom((value) => Object(value)['~standard'] !== undefined, 'expected a Standard Schema, such as z.object({...})')
    .optional(),
  propose: functionSchema(),
  perform: functionSchema().optional(),
  reconcile: functionSchema().optional(),
  decline: functionSchema().optional(),
})

/**
 * Defines an action once, for both protocol versions and for routes, MCP tools, conversations and the website.
 *
 * @example
 * const bookRoom = defineOperation(site, {
 *   name: 'book-room',
 *   scope: 'poppy:write',
 *   propose: () => ({ summary: 'Book the Loft for EUR 90', terms: { room: 'loft', eur: '90.00' } }),
 *   perform: async ({ id, terms }, caller) => ({ summary: 'Booked', data: await book(caller.account, terms, id) }),
 * })
 */
export function defineOperation<Input, Terms extends object, Data = undefined>(
  site: Site,
  definition: OperationDefinition<Input, Terms, Data>,
): Operation<Input, Terms, Data> {
  parseOptions('defineOperation', definitionSchema, definition)
  const { scope, ...fields } = definition
  toSiteContext(site).registry.register('defineOperation', { dependencies: ['operations'] })
  return addOperation({ ...fields, site, scopes: toSiteContext(site).scopes.require(scope ?? []) })
}

/** Registers an operation under its name, by which confirmations and the reconciler find it. */
export function addOperation<Input, Terms extends object, Data>(
  operation: Operation<Input, Terms, Data>,
): Operation<Input, Terms, Data> {
  const { site, name } = operation
  const { definitions } = getOperationService(site)
  if (definitions.has(name)) {
    throw new ConfigError('duplicate_operation', `Two operations are named "${name}". Define each once, at start.`)
  }
  definitions.set(name, operation)
  return operation
}

/** Throws unless `operation`, the first argument of the function `functionName`, is a defined operation. */
export function assertOperation(
  functionName: string,
  operation: Operation,
  { hasHandler = false }: { hasHandler?: boolean } = {},
): void {
  if (!operation?.site || getOperationService(operation.site).definitions.get(operation.name) !== operation) {
    throw new ConfigError(
      'unknown_operation',
      `${functionName}(): operation, the first argument, must be a value that defineOperation() returned; received another ${typeof operation} value.`,
    )
  }
  if (!hasHandler) assertHasPerform(functionName, operation)
}

/** Only a route has a handler that can replace `perform`. */
export function assertHasPerform(functionName: string, { name, perform }: Operation): void {
  if (perform) return
  throw new ConfigError(
    'invalid_option',
    `${functionName}(): the operation "${name}" has no perform function, which only requireApproval() can do without. Add perform to its definition.`,
  )
}
