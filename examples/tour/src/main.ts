import { GUEST, PASSWORD, STAFF } from 'rooms-shared'
import { runTour } from './tour.ts'

const framework = process.argv[2]?.toLowerCase() ?? 'express'
const port = Number(process.env.PORT || 3000)
if (!['express', 'koa'].includes(framework) || !Number.isInteger(port) || port < 0 || port > 65_535) {
  console.error('Usage: [PORT=3000] npm start [-- express|koa]')
  process.exit(2)
}

const { startSite } = framework === 'koa' ? await import('rooms-koa') : await import('rooms-express')
const { url, close } = await startSite({ port })
console.log(`Rooms (examples/rooms-${framework}) is at ${url}. A script plays its user and its staff.`)
await runTour(url, console.log).catch(async (error) => {
  await close()
  throw error
})

if (process.stdout.isTTY) {
  console.log(`
The site stays up until Ctrl-C. Both logins have the password "${PASSWORD}".
  As ${GUEST}   ${url}
  As ${STAFF}   ${url}/login?next=/poppy/admin shows the visits above
  As an agent     node --conditions=@poppy-kit/source packages/cli/src/main.ts agent ${url}`)
  process.once('SIGINT', close)
} else await close()
