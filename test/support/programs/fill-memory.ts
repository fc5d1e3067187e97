// Fills a memory store until it rejects a write, and reports its contents.
import { memoryStore } from '../../../packages/core/src/store/memory/memory-store.ts'

const { ballastMb = 0, valueLength, sourceLength = valueLength, letter = 'x' } = JSON.parse(process.argv[2])
const ballast = Array.from({ length: ballastMb }, () => new Array(2 ** 17).fill(0.5))
const store = memoryStore()
let stored = 0
let rejection: string
try {
  for (; ; stored++) {
    const source = Buffer.from(`{${stored}}`.padEnd(sourceLength, letter)).toString()
    await store.write([{ key: source.slice(0, 40), value: source.slice(0, valueLength) }], 'vetted')
  }
} catch (error) {
  rejection = error.name
}
const [first] = await store.get(['{0}'.padEnd(40, letter)])
process.send({ stored, rejection, intact: first.length === valueLength, ballastMb: ballast.length })
