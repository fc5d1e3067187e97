import { cpus } from 'node:os'
import { parseArgs } from 'node:util'

const SUITES = ['requests', 'flows', 'scale', 'conversations', 'soak']
const NUMBERS = { rounds: 9, batches: 3, minutes: 10 }
const FLAGS = Object.entries(NUMBERS).map(([name, defaultValue]) => `[--${name} ${defaultValue}]`)
const USAGE = `npm run bench -- [${SUITES.join(' | ')}]... [--only <pattern of row names>] ${FLAGS.join(' ')}`

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: Object.fromEntries(['only', ...Object.keys(NUMBERS)].map((name) => [name, { type: 'string' }])),
})
const numbers = Object.fromEntries(
  Object.entries(NUMBERS).map(([name, defaultValue]) => [name, Number(values[name] ?? defaultValue)]),
)
const isCount = (number) => Number.isInteger(number) && number >= 1
if (!Object.values(numbers).every(isCount) || positionals.some((suite) => !SUITES.includes(suite))) {
  console.error(`Usage: ${USAGE}`)
  process.exit(2)
}

console.log(`Node ${process.versions.node} on ${cpus().length} cores of ${cpus()[0].model}`)
// The soak takes ten minutes, so it runs only when named.
for (const suite of positionals.length > 0 ? positionals : SUITES.slice(0, -1)) {
  await (await import(`./${suite}.ts`)).run({ only: new RegExp(values.only ?? '', 'i'), ...numbers })
}
