import { BROWSER_SCOPE, type SignInOffers, type SignInResult } from '@poppy-kit/agent'
import { sanitizeLine } from '@poppy-kit/protocol'
import { waitForRedirect } from '../sign-in-wait.ts'
import { type CommandContext, type CommandHandler, splitFirstWord } from './command-context.ts'

type SignInFlow = (context: CommandContext, scopes: string[], signal: AbortSignal) => Promise<SignInResult>

const signInDirect: SignInFlow = async ({ session, terminal, identity, company }, scopes, signal) => {
  const signIn = await session.signInDirect({ scopes, signal })
  terminal.printLines(`Open this link to connect your account at ${company.domain}:`, `  ${signIn.url}`)
  return signIn.finish(await waitForRedirect(signIn, identity, terminal, { signal }), { signal })
}

const signInDevice: SignInFlow = async ({ session, terminal, company }, scopes, signal) => {
  const signIn = await session.signInDevice({ scopes, signal })
  terminal.printLines(`On any device, open this link to connect your account at ${company.domain}:`, `  ${signIn.url}`)
  terminal.printLines(`The code is ${sanitizeLine(signIn.userCode, 40)}`)
  return signIn.finish({ signal })
}

const signInMediated: SignInFlow = async ({ session, terminal, company }, scopes, signal) => {
  const credentials = new Map<string, string>()
  terminal.printLines(`What you type goes to ${company.name} (${company.domain}), and is not kept.`)
  for (const { name, label, secret } of company.signIn.mediated?.fields ?? []) {
    credentials.set(name, await terminal.readLine(`│ ${sanitizeLine(label, 60)}: `, { signal, secret }))
  }
  async function askCode({ sentTo }: { sentTo: string | undefined }): Promise<string> {
    if (sentTo) terminal.printQuoted(sentTo)
    return (await terminal.readLine('One-time code: ', { signal, secret: true })).trim()
  }
  return session.signInMediated({ scopes, credentials: Object.fromEntries(credentials), askCode, signal })
}

/** In order of preference. `keyword` is the argument of the `signin` command. */
const SIGN_IN_TYPES: { keyword: string; offer: keyof SignInOffers; flow: SignInFlow }[] = [
  { keyword: 'link', offer: 'direct', flow: signInDirect },
  { keyword: 'device', offer: 'device', flow: signInDevice },
  { keyword: 'password', offer: 'mediated', flow: signInMediated },
]

export const signIn: CommandHandler = async (context, argumentText, signal) => {
  const { company, terminal } = context
  const [firstWord, remainingText] = splitFirstWord(argumentText)
  const requestedType = SIGN_IN_TYPES.find(({ keyword }) => keyword === firstWord)
  const signInType = requestedType ?? SIGN_IN_TYPES.find(({ offer }) => company.signIn[offer])
  const offer = signInType && company.signIn[signInType.offer]
  if (!signInType || !offer)
    throw new Error(`${company.name} offers no sign-in${requestedType ? ` by ${requestedType.keyword}` : ''}.`)

  const requestedScopes = (requestedType ? remainingText : argumentText).split(/[\s,]+/).filter(Boolean)
  const { granted, denied } = await signInType.flow(
    context,
    requestedScopes.length > 0 ? requestedScopes : offer.scopes,
    signal,
  )
  context.website = undefined
  terminal.printLines(`Signed in with ${granted.join(', ')}.`)
  if (denied.length > 0) terminal.printLines(`Not granted: ${denied.join(', ')}.`)
}

export const signOut: CommandHandler = async (context, _rest, signal) => {
  await context.session.signOut({ signal })
  // A Session is bound to the first account that it signs in to, so start a new one.
  const session = await context.company.session(USER_ID, { signal })
  Object.assign(context, { session, mcp: undefined, website: undefined, conversation: undefined })
  context.terminal.printLines('Signed out.')
}

/** The id of the only user. No user state is persisted. */
export const USER_ID = 'terminal'

export const showStatus: CommandHandler = async ({ company, session, terminal }) => {
  const typeNames = SIGN_IN_TYPES.filter(({ offer }) => company.signIn[offer]).map(({ keyword }) => keyword)
  const hasApi = (type: string): boolean => company.apis.some((api) => api.type === type)
  const offers = {
    'an API': hasApi('openapi'),
    'MCP tools': hasApi('mcp'),
    'a browser session': company.browserEndpoint,
    approvals: company.operations,
    conversations: company.conversations,
    [`sign-in (${typeNames.join(', ')})`]: typeNames.length > 0,
  }
  const offered = Object.keys(offers).filter((name) => offers[name])
  terminal.printLines(`${company.name} (${company.domain}), Poppy ${company.version}`)
  terminal.printLines(`Offers ${offered.join(', ') || 'only its website'}.`)
  for (const { name, description } of typeNames.length > 0 ? company.scopes : []) {
    terminal.printQuoted(`${name}  ${description ?? (name === BROWSER_SCOPE ? 'Use the website signed in' : '')}`)
  }
  terminal.printLines(session.signedIn ? `Signed in with ${session.scopes.join(', ')}.` : 'Signed out.')
}

/** Returns a `signin` command that requests `requiredScopes` and the Session's current scopes. */
export function formatSignInHint({ session }: CommandContext, requiredScopes: readonly string[]): string {
  return `Try: ${['signin', ...new Set(requiredScopes.length > 0 ? [...session.scopes, ...requiredScopes] : [])].join(' ')}`
}
