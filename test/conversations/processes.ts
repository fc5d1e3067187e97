import { fork } from 'node:child_process'
import { createSite } from 'poppy-kit/express'
import { SOURCE_CONDITION } from '../support/processes.ts'
import { origin } from '../support/site-processes.ts'
import { nextMessage } from '../support/stores.ts'

const site = createSite({ name: 'Rooms', origin })

export async function startProcess(family, { directory, address }) {
  const settings = JSON.stringify({ family, origin, directory, address })
  const child = fork(new URL('programs/serve.ts', import.meta.url), [settings], { execArgv: [SOURCE_CONDITION] })
  const url = `http://127.0.0.1:${await nextMessage(child)}`
  async function sendCommand(...command) {
    child.removeAllListeners('close').send(command)
    return (await nextMessage(child)).result
  }
  return { url, site, child, sendCommand }
}
