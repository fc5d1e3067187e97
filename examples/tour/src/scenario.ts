// The agent's side of the tour. The same code runs in both versions, and each printed result comes from a response.
import {
  ApprovalRequiredError,
  BROWSER_SCOPE,
  type Conversation,
  createAgent,
  type HostedIdentity,
  type Message,
  RateLimitError,
  ScopeError,
  type Session,
  type Version,
} from 'poppy-kit/agent/node'
import { type Booking, GUEST, getLoginUrl, type Room, STAFF } from 'rooms-shared'
import { ScriptedBrowser } from './scripted-browser.ts'

export interface ScenarioOptions {
  url: string
  identity: HostedIdentity
  version: Version
  /** The night to book. */
  date: string
  logStep(label: string, result: string): void
}

export async function runScenario({ url, identity, version, date, logStep }: ScenarioOptions): Promise<void> {
  const company = await createAgent({ identity, allow: { loopback: true } }).discover(url, { version })
  const scopes = company.scopes.map(({ name }) => name).filter((name) => name !== BROWSER_SCOPE)
  const apis = company.apis.map(({ type }) => type)
  logStep('Discover the site', `${company.name}; scopes ${scopes.join(', ')}; APIs ${apis.join(', ')}`)

  const session = await company.session('tour-user')
  const guest = new ScriptedBrowser(url, GUEST)
  const searchRooms = () => session.fetch(`/api/rooms?date=${date}`)
  const listBookings = () => session.fetch('/api/bookings')
  const bookLoft = () => session.fetch('/api/bookings', { json: { room: 'loft', date } })

  async function signIn(choice?: { scope: string }): Promise<string> {
    const request = await session.signInDirect({ scopes: [...scopes, BROWSER_SCOPE] })
    await guest.openPage(request.url)
    await guest.clickButton('decision=allow', choice)
    const { granted, denied } = await request.finish(guest.url)
    return `granted ${granted.join(', ')}${denied.length > 0 ? `; denied ${denied.join(', ')}` : ''}`
  }

  const rooms = (await (await searchRooms()).json()) as Room[]
  logStep('Search, signed out', rooms.map(({ name, euros }) => `${name} €${euros}`).join(', '))
  logStep('Ask for bookings', formatScopeError(await catchRejection(ScopeError, listBookings())))
  logStep('The user allows reading only', await signIn({ scope: 'poppy:read' }))
  logStep('Try to book', formatScopeError(await catchRejection(ScopeError, bookLoft())))
  logStep('The user allows it all', await signIn())

  const { operation, code } = await catchRejection(ApprovalRequiredError, bookLoft())
  logStep('Book', `${code}: ${operation.summary}`)
  const { state, data } = await operation.approve({ by: 'user' })
  const booking = data as Booking
  logStep('The user approves', `${state}: ${booking.name} ${booking.date}`)

  const page = await (await session.browse()).fetch('/bookings')
  const markup = await page.text()
  const listedStays = [...markup.matchAll(/<h2>(\w+).*?datetime="([\d-]+)/gs)]
    .filter(([, , night]) => night === date)
    .map(([, name]) => `${name} ${date}`)
  logStep(
    'Open /bookings, same Session',
    `${page.status}, as ${/Log out ([\w-]+)/.exec(markup)?.[1]}: ${listedStays.join(', ')}`,
  )

  const tool = await session.mcp().callTool('search_rooms', { date })
  logStep('Call search_rooms by MCP', (JSON.parse(tool.text) as Room[]).map(({ name }) => name).join(', '))

  await runConversation(session, new ScriptedBrowser(url, STAFF), { date, logStep })

  let searchCount = 0
  const searchRepeatedly = async () => {
    for (; searchCount < 100; searchCount++) await (await searchRooms()).text()
  }
  const rateLimitError = await catchRejection(RateLimitError, searchRepeatedly())
  logStep(
    `Search ${searchCount + 1} times more`,
    `${rateLimitError.status} ${rateLimitError.code}, retry after ${rateLimitError.retryAfterSeconds} s`,
  )

  await session.signOut()
  logStep('Sign out, ask for bookings', formatScopeError(await catchRejection(ScopeError, listBookings())))
}

async function runConversation(
  session: Session,
  staff: ScriptedBrowser,
  { date, logStep }: Pick<ScenarioOptions, 'date' | 'logStep'>,
): Promise<void> {
  const chat = await session.startConversation(`What is free on ${date}?`)
  logStep('Ask the assistant what is free', formatMessage(await readReply(chat)))

  await chat.send(`Book the Nook on ${date}.`)
  const proposal = await readReply(chat)
  logStep('Ask it to book the Nook', formatMessage(proposal))
  if (!proposal.operation) throw new Error("The assistant's reply has no operation.")
  const outcome = await proposal.operation.approve({ by: 'user' })
  // Draft 0.1 approves at an endpoint of its own. 1.0 approves by a message, and the assistant reports the result.
  logStep(
    'The user approves',
    outcome.state === 'submitted' ? formatMessage(await readReply(chat)) : `${outcome.state}: ${outcome.summary}`,
  )

  await chat.send('May I ask a person whether dogs are welcome?')
  logStep('Ask for a person', `${formatMessage(await readReply(chat))} (handoff ${chat.state.handoff})`)
  await staff.openPage(getLoginUrl(`/poppy/admin/conversation?id=${chat.id}`))
  await staff.clickButton('action=join')
  await staff.clickButton('action=send', { text: 'Dogs are welcome in every room.' })
  logStep('Staff reply in the console', formatMessage(await readReply(chat)))
  await chat.close()
}

/** Waits for the company's turn to end, and returns its last message. */
async function readReply(chat: Conversation): Promise<Message> {
  const events = await chat.reply({ signal: AbortSignal.timeout(30_000) })
  const last = events.findLast((event) => event.type === 'message' && event.message.role === 'company')
  if (last?.type !== 'message') throw new Error('The turn ended without a message from the company.')
  return last.message
}

/** Returns the `errorClass` error with which `call` rejects. Any other result throws. */
async function catchRejection<Expected>(
  errorClass: new (...parameters: never[]) => Expected,
  call: Promise<unknown>,
): Promise<Expected> {
  try {
    await call
  } catch (error) {
    if (error instanceof errorClass) return error
    throw error
  }
  throw new Error(`Expected a ${errorClass.name}, but the call succeeded.`)
}

const formatScopeError = ({ status, code, scopes }: ScopeError) => `${status} ${code}, needs ${scopes.join(', ')}`
const formatMessage = ({ author, text }: Message) => `${author.name ? `${author.name}: ` : ''}“${text}”`
