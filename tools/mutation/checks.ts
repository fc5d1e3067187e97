// Finds the checks in a source file, and rewrites it so that each can be disabled while the tests run.

import { globSync } from 'node:fs'
import MagicString from 'magic-string'
import { parseAst } from 'rolldown/parseAst'

const GUARDED = [
  'packages/{protocol,verifier,scope-guard,route-guard,token-endpoint,sign-in,browser-session}/src/**/*.ts',
  'packages/{operations,mcp,operator-signatures,agent-access}/src/**/*.ts',
  // The parts of these packages that decide on a request.
  'packages/core/src/{auth,agents,login,routing}/*.ts',
  'packages/core/src/http/{csrf,method-overrides,response-hooks,response-redaction}.ts',
  'packages/express/src/{presets,*-preset,*-presets}.ts',
  'packages/admin-console/src/security.ts',
  'packages/openapi/src/{access,guard,index,sensitive}.ts',
]
/** These render, publish or parse configuration, and decide nothing about a request. */
const UNGUARDED = [
  '**/{listing,metadata,register,options,locations,schema,parsers,session-stub}.ts',
  'packages/core/src/login/login-diagnostics.ts',
  'packages/sign-in/src/pages/*',
  'packages/operations/src/{pages/pages-v1,versions/codec-*,channels/conversation-message}.ts',
]

export const findGuardedFiles = () => globSync(GUARDED, { exclude: UNGUARDED }).sort()

/** Calls that are made for what they may throw. */
const CHECKING_CALL = /^(assert|check|require|verify|authorize|claimJtis|consume|reserveBytes|parse|downscope)|Claim$/
/** Calls that revoke access or isolate a login. */
const PROTECTING_CALL =
  /^(enforce|forbid|chargeEntries|reject[A-Z]|revoke|disconnect|signOut|detachSession|actAs|assumeAccount|continueAnonymously|clearCookie|reload|refresh|withholdLoginCookies|filterSetCookie|applyFilter|markLoginKeys|watchStream|redactToken|redactFromResponse|replaceRequestCookies|exposeUser|closeUnlistedSiblings|prepareForHandler|setParsedBody)/
const SELECTING_CALL = /^(filter|find|findLast)$/

const NO_CHECK = [
  // Sorting errors by class only formats a rejection that another check has made.
  /\binstanceof\b/,
  // Fast paths, which save parsing a header, watching a body or writing a timestamp.
  /cookie\?\.includes\(|^hasBody\(|^isLastUseStale/,
  // A factory's result is always an object.
  /^createRenewalQuota\(/,
  // The check of the site's own configuration.
  /^(site\.)?registry\.(validate|addValidator)\(/,
]

/** Every node, with the nodes around it, innermost first. */
function* walkNodes(node, ancestors = []) {
  const isNode = typeof node?.type === 'string'
  if (isNode) yield [node, ancestors]
  for (const child of Object.values(node ?? {})) {
    if (typeof child === 'object') yield* walkNodes(child, isNode ? [node, ...ancestors] : ancestors)
  }
}

const getLastStatement = (statement) => (statement.type === 'BlockStatement' ? statement.body.at(-1) : statement)
const getCalleeName = (call) => (call?.type === 'CallExpression' && (call.callee.property ?? call.callee).name) || ''
const getCall = ({ expression }) => (expression?.type === 'AwaitExpression' ? expression.argument : expression)

function findInitializer({ name }, ancestors) {
  const declared = ancestors.flatMap(({ body }) => (Array.isArray(body) ? body : []))
  return declared.flatMap(({ declarations = [] }) => declarations).find(({ id }) => id.name === name)?.init
}

/** The smallest conditions in `node` that can keep it from being `value`, each with the value that would not. */
function splitCondition(node, value, ancestors) {
  const finer = (inner, innerValue) => {
    const parts = inner ? splitCondition(inner, innerValue, ancestors) : []
    return parts.length > 1 ? parts : []
  }
  let parts = []
  if (node.operator === '!') parts = finer(node.argument, !value)
  else if (node.operator === (value ? '&&' : '||')) {
    parts = [node.left, node.right].flatMap((operand) => splitCondition(operand, value, ancestors))
  } else if (node.operator === (value ? '||' : '&&'))
    parts = [node.left, node.right].flatMap((each) => finer(each, value))
  else if (node.type === 'Identifier') parts = finer(findInitializer(node, ancestors), value)
  else if (/^(some|every)$/.test(getCalleeName(node))) parts = finer(node.arguments[0].body, value)
  return parts.length > 0 ? parts : [{ node, value }]
}

/** The checks that `node` makes. A condition has the `value` that lets everything through, and a call has none. */
function getNodeChecks(node, ancestors, getText) {
  // An agent cannot cause a configuration error.
  const throws = (statement) =>
    statement?.type === 'ThrowStatement' && !/ConfigError|fixedInCode/.test(getText(statement))
  const all = (test, value) => splitCondition(test, value, ancestors)
  // Where nothing is thrown, a presence test only narrows a type.
  const isPresence = (part) =>
    /^!?(?!is[A-Z])[\w.?]+( [!=]== (undefined|null))?$|^await [\w.]+\.get\(|^\{/.test(getText(part.node))
  const deciding = (test, value) => all(test, value).filter((part) => !isPresence(part))
  const conjuncts = (test) => (all(test, true).length > 1 ? deciding(test, true) : [])

  if (node.type === 'IfStatement') {
    const last = getLastStatement(node.consequent)
    const text = getText(last)
    if (throws(last) || /^callback\(new \w+Error/.test(text)) return all(node.test, false)
    if (/^return (false|undefined|\[\]|'private')$/.test(text)) return deciding(node.test, false)
    const isOnlyWayOut = last.type === 'ReturnStatement' && throws(getLastStatement(ancestors[0]))
    if (isOnlyWayOut || text === 'return true') return all(node.test, true)
    if (PROTECTING_CALL.test(getCalleeName(getCall(last)))) return conjuncts(node.test)
  }
  if (node.type === 'ConditionalExpression') {
    if (getText(node.alternate) === 'undefined') return deciding(node.test, true)
    if (getText(node.consequent) === 'undefined') return deciding(node.test, false)
  }
  if (node.type === 'ExpressionStatement') {
    const callee = getCalleeName(getCall(node))
    if (PROTECTING_CALL.test(callee) || /^await .*\.delete\(/.test(getText(node))) return [{ node, always: true }]
    // A call that receives a function may reject later, when that function is called.
    if (CHECKING_CALL.test(callee)) return [{ node, always: getCall(node).arguments.some(({ params }) => params) }]
  }
  if (SELECTING_CALL.test(getCalleeName(node)) && node.arguments[0].expression)
    return deciding(node.arguments[0].body, true)

  const isPredicate = (fn) =>
    /^: (boolean|Promise<boolean>|\w+ is .*)$/.test(fn.returnType ? getText(fn.returnType) : '')
  if (node.type === 'ArrowFunctionExpression' && node.expression && isPredicate(node)) return conjuncts(node.body)
  if (node.type === 'ReturnStatement' && isPredicate(ancestors.find(({ params }) => params)))
    return conjuncts(node.argument)
  return []
}

/** Whether this is in a function that builds discovery metadata, or validates options synchronously. */
function runsAtStart(ancestors, getText) {
  const outermost = ancestors.findLast(({ params }) => params)
  const text = outermost ? getText(outermost) : ''
  return outermost?.id?.name === 'buildMetadata' || (/ConfigError/.test(text) && !/\bawait\b/.test(text))
}

/** A check's name is its file and its text, so that it is stable when other lines change. */
export function findChecks(file, source) {
  const getText = ({ start, end }) => source.slice(start, end).replace(/\s+/g, ' ')
  const found = new Map()
  for (const [node, ancestors] of walkNodes(parseAst(source, { lang: 'ts' }))) {
    for (const check of getNodeChecks(node, ancestors, getText)) {
      const isNone = NO_CHECK.some((pattern) => pattern.test(getText(check.node))) || runsAtStart(ancestors, getText)
      if (!isNone) found.set(check.node, check)
    }
  }
  const seen = new Map()
  return [...found.values()].map(({ node, ...check }) => {
    const name = `${file.replace(/^packages\/|\/src|\.ts$/g, '')}: ${getText(node)}`
    const count = seen.set(name, (seen.get(name) ?? 0) + 1).get(name)
    return { ...check, name: count > 1 ? `${name} #${count}` : name, start: node.start, end: node.end }
  })
}

/** `switches` is a global, which runner.ts sets. */
export function addSwitches(file, source) {
  const code = new MagicString(source)
  const innermostFirst = findChecks(file, source).sort((a, b) => a.end - a.start - (b.end - b.start))
  for (const { name, start, end, value, always } of innermostFirst) {
    const id = JSON.stringify(name)
    const [before, after] =
      value !== undefined
        ? [`switches.pass(switches.removed.has(${id}) ? ${value} : (`, `), ${value}, ${id})`]
        : always
          ? [`{ if (!switches.removed.has(${id})) { switches.triggered.add(${id}); `, ' } }']
          : [`{ if (!switches.removed.has(${id})) try { `, ` } catch (e) { switches.triggered.add(${id}); throw e } }`]
    code.prependRight(start, before).appendLeft(end, after)
  }
  return code.toString()
}
