// A server in a process of its own. It reports its URL, and then runs the commands that it is sent.
import { once } from 'node:events'
import { createServer } from 'node:http'

const [stack, options] = process.argv.slice(2)
const server = createServer({ keepAliveTimeout: 0 }).listen({ port: 0, host: '127.0.0.1', backlog: 4096 })
await once(server, 'listening')
const url = `http://127.0.0.1:${server.address().port}`
const { listener, commands: own } = await (await import(stack)).start(url, JSON.parse(options))
server.on('request', listener)

const commands = {
  /** Microseconds so far, on all threads. */
  cpu() {
    const { user, system } = process.cpuUsage()
    return user + system
  },
  memory() {
    globalThis.gc()
    return process.memoryUsage()
  },
  ...own,
}
process.on('message', async ([name, ...parameters]) => process.send({ result: await commands[name](...parameters) }))
process.on('disconnect', () => process.exit())
process.send({ result: url })
