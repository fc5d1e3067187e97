// What conversations cost: held streams, delivery between processes, long logs, and a message with its response.
import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { connect } from 'node:net'
import { setTimeout as sleep } from 'node:timers/promises'
import { hasRedis, startRedis } from '../../test/support/redis.ts'
import { startAgentHost } from '../../test/support/wire-agent.ts'
import { sendAll } from './harness/load.ts'
import { createPresignedWorkload, measure, percentile } from './harness/measure.ts'
import { startServer } from './harness/server.ts'
import { formatInteger, printTable } from './harness/table.ts'
import { createCallRequest, createSignedInUsers, createUsers, roundRobin } from './users.ts'

const PATH = '/poppy/conversations'
const STREAMS = 5000
const PER_USER = 20
const HEARTBEAT_MS = 25_000
const DELIVERIES = 500
const CONTEXT = { context: { locale: 'en-IE' } }

export async function run() {
  if (!hasRedis) return
  const [redis, agents] = await Promise.all([startRedis(), startAgentHost()])
  const agent = agents.addAgent()
  const servers = []
  const start = async (options) => servers[servers.push(await startServer('conversations', options)) - 1]
  let streams = []
  try {
    const [poster, express, koa] = await Promise.all([{ redis: redis.address }, {}, { host: 'koa' }].map(start))
    const holder = await start({ redis: redis.address, origin: poster.url })
    const chats = await openChats(createUsers(poster, [agent], 'signed out', STREAMS / PER_USER), PER_USER)

    // Loads the code that streams need, which is not their cost.
    for (const socket of await openStreams(holder, poster, chats.slice(0, 100))) socket.destroy()
    await sleep(200)
    const before = await holder.ask('memory')
    streams = await openStreams(holder, poster, chats)
    const after = await holder.ask('memory')
    const perStream = (of) => `${((of(after) - of(before)) / STREAMS / 1024).toFixed(1)} KB`

    const measureCosts = async () => [
      ...(await longLogs(poster, agent)),
      ...(await cpuPerMessage('Express', express, agent)),
      ...(await cpuPerMessage('Koa', koa, agent)),
    ]
    // CPU is counted for each process, so the others can be measured during this wait.
    const [idle, costs] = await Promise.all([idleCpu(holder), measureCosts()])
    if (streams.some((socket) => socket.destroyed)) throw new Error('A stream was closed.')
    const deliveries = await deliver(poster, chats, streams)

    const idleStreams = `${formatInteger(STREAMS)} idle streams, Redis`
    printTable(
      'Conversations',
      ['Measure', 'Result', 'Target'],
      [
        [`${idleStreams}: heap each`, perStream(({ heapUsed, external }) => heapUsed + external), 'under 50 KB'],
        [`${idleStreams}: resident memory each`, perStream(({ rss }) => rss), 'under 50 KB'],
        [`${idleStreams}: CPU over one heartbeat period`, `${(100 * idle).toFixed(2)}% of a core`, 'near zero'],
        ...deliveries,
        ...costs,
      ],
    )
  } finally {
    for (const socket of streams) socket.destroy()
    await Promise.all(servers.map((server) => server.stop()))
    await Promise.all([agents.close(), redis.stop()])
  }
}

function createMessageBody({ version }, content) {
  const id = randomUUID()
  return version === '0.1'
    ? { message: { id, sender: 'agent', ...content } }
    : { id, message: { author: { type: 'agent' }, ...content } }
}

const post = ({ user, id }, server, content) =>
  createCallRequest(user, `${server.url}${PATH}/${id}/messages`, { json: createMessageBody(user, content) })

/** Runs `work` on all of `items`, a hundred at a time. */
async function inBatches(items, work) {
  const results = []
  for (let at = 0; at < items.length; at += 100)
    results.push(...(await Promise.all(items.slice(at, at + 100).map(work))))
  return results
}

/** Conversations of one event each. */
function openChats(users, perUser = 1) {
  return inBatches(Array(perUser).fill(users).flat(), async (user) => {
    const { status, body, text } = await user.call(`${PATH}?wait=0`, { json: createMessageBody(user, CONTEXT) })
    if (status !== 201) throw new Error(text)
    return { user, id: body.conversation_id, cursor: body.cursor }
  })
}

function openStreams(holder, origin, chats) {
  return inBatches(chats, async ({ user, id, cursor }) => {
    const socket = connect(Number(new URL(holder.url).port), '127.0.0.1').setEncoding('latin1')
    const headers = { accept: 'text/event-stream', 'last-event-id': cursor }
    socket.write(createCallRequest(user, `${origin.url}${PATH}/${id}/events`, { headers }))
    await arrival(socket, 'event: working')
    return socket
  })
}

/** When `text` came. */
function arrival(socket, text) {
  let received = ''
  return new Promise((resolve, reject) => {
    const fail = () => reject(new Error(`No ${text} in:\n${received}`))
    socket.setTimeout(20_000, fail).on('data', function look(chunk) {
      received += chunk
      if (!received.includes(text)) return
      socket.setTimeout(0, fail).off('data', look)
      resolve(performance.now())
    })
  })
}

async function idleCpu(server) {
  // The collection that measured the memory goes on for a moment on other threads.
  await sleep(500)
  const before = await server.ask('cpu')
  await sleep(HEARTBEAT_MS)
  return ((await server.ask('cpu')) - before) / (HEARTBEAT_MS * 1000)
}

/** One message at a time is posted to one process, and timed to its stream at the one that holds them all. */
async function deliver(poster, chats, streams) {
  const socket = connect({ port: Number(new URL(poster.url).port), host: '127.0.0.1', noDelay: true }).resume()
  await once(socket, 'connect')
  const times = { message: [], response: [] }
  for (let n = 0; n < 100 + DELIVERIES; n++) {
    const request = post(chats[n], poster, { text: 'A dog?' })
    const arrivals = Promise.all([arrival(streams[n], '"A dog?'), arrival(streams[n], '"Re: A dog?')])
    const sentAt = performance.now()
    socket.write(request)
    const [message, response] = await arrivals
    if (n < 100) continue
    times.message.push(message - sentAt)
    times.response.push(response - sentAt)
  }
  socket.destroy()
  return Object.entries(times).map(([what, ms]) => [
    `From a POST to the ${what} on another process's stream, Redis: median, p99`,
    `${percentile(ms, 0.5).toFixed(1)} ms, ${percentile(ms, 0.99).toFixed(1)} ms`,
    'p99 under 50 ms',
  ])
}

async function longLogs(server, agent) {
  async function getChats(events, count) {
    const chats = await openChats(createUsers(server, [agent], 'signed out', count))
    const ids = chats.map(({ id }) => id)
    await server.ask('fill', ids, events - 1)
    return chats
  }
  // Each short log is appended to five times, from 8 events to 12.
  const [short, long] = [await getChats(10, 2), await getChats(1000, 2)]
  const appends = (chats, count) => roundRobin(chats, (chat) => post(chat, server, CONTEXT))(count)
  async function tails(chats, count) {
    for (const chat of chats) {
      for (let page = { has_more: true }; page.has_more; chat.cursor = page.events.at(-2)?.id ?? chat.cursor) {
        page = (await chat.user.call(`${PATH}/${chat.id}/events?cursor=${chat.cursor}`)).body
      }
    }
    return roundRobin(chats, ({ user, id, cursor }) =>
      createCallRequest(user, `${server.url}${PATH}/${id}/events?cursor=${cursor}`),
    )(count)
  }
  const oneByOne = (status, make) => createPresignedWorkload(server, make, { status, connections: 1 })
  const results = await measure(
    new Map([
      ['read 10', oneByOne(200, (count) => tails(short, count))],
      ['read 1000', oneByOne(200, (count) => tails(long, count))],
      ['append 10', oneByOne(202, async (count) => appends(await getChats(8, count / 5), count))],
      ['append 1000', oneByOne(202, async (count) => appends(long, count))],
    ]),
    { count: 200, warmUps: 2, rounds: 5 },
  )
  const row = (title, name) => [
    `${title}, Redis: CPU at 10 events, at 1,000`,
    [10, 1000].map((events) => `${formatInteger(results.get(`${name} ${events}`).cpu)} µs`).join(', '),
    'the same',
  ]
  return [row('Appending a message', 'append'), row('Reading the last event', 'read')]
}

async function cpuPerMessage(host, server, agent) {
  const workloads = new Map()
  for (const kind of ['0.1', 'Bearer']) {
    const chats = await openChats(await createSignedInUsers(server, [agent], kind))
    async function prepare(count) {
      const requests = roundRobin(chats, (chat) => post(chat, server, { text: 'Can a guest bring a dog?' }))(count)
      return async () => {
        const latencies = await sendAll(server.url, requests, { status: 202, connections: 50 })
        await server.ask('awaitAnswers', count)
        return latencies
      }
    }
    workloads.set(chats[0].user.version, { server, prepare })
  }
  return [...(await measure(workloads, { count: 500, warmUps: 3, rounds: 3 }))].map(([version, { cpu }]) => [
    `A signed-in message, its turn and its response, ${host}, ${version}, memory store: CPU`,
    `${formatInteger(cpu)} µs`,
    '',
  ])
}
