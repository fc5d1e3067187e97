// Reports the old generation's estimated limit. With `fill`, first retains as many bytes as the gauge calls usable.
import { once } from 'node:events'
import { isMainThread, parentPort, Worker } from 'node:worker_threads'
import { HeapGauge } from '../../../packages/core/src/store/memory/heap.ts'
import { getOldGenerationLimit } from '../../../packages/core/src/store/memory/heap-limit.ts'

const { fill, resourceLimits } = JSON.parse(process.argv[2])
if (resourceLimits && isMainThread) {
  const worker = new Worker(new URL(import.meta.url), { resourceLimits, argv: [process.argv[2]] })
  process.send((await once(worker, 'message'))[0])
} else {
  const gauge = new HeapGauge()
  const chunks = []
  while (fill && gauge.getUtilization(chunks.length * 2 ** 12) < 1) chunks.push(new Array(2 ** 9).fill(0.5))
  const report = { limitMb: getOldGenerationLimit() / 2 ** 20, retainedMb: chunks.length / 256 }
  if (parentPort) parentPort.postMessage(report)
  else process.send(report)
}
