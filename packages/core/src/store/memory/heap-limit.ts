import { totalmem } from 'node:os'
import { getHeapStatistics } from 'node:v8'
import { resourceLimits } from 'node:worker_threads'

const MB = 2 ** 20
const SEMI_SPACE_COUNT = 3
const MAX_DEFAULT_YOUNG_BYTES = SEMI_SPACE_COUNT * 32 * MB

/**
 * Returns the size limit of V8's old generation in bytes. V8 reports only the sum of both generations, so this reads
 * the flags that divide it. Without flags it subtracts an upper estimate of the young generation.
 */
export function getOldGenerationLimit(): number {
  const heapLimit = getHeapStatistics().heap_size_limit
  const configuredBytes = getConfiguredOldGenerationBytes()
  if (configuredBytes > 0 && configuredBytes < heapLimit) return configuredBytes
  // The minimum applies only if the application has changed NODE_OPTIONS since startup.
  return Math.max(heapLimit - estimateYoungGenerationBytes(heapLimit), Math.min(heapLimit / 4, 16 * MB))
}

/** Returns 0 if nothing sets the size. The order is Node's order of precedence. */
function getConfiguredOldGenerationBytes(): number {
  return (
    (getSystemMemoryBytes() * readNumericFlag('max-old-space-size-percentage')) / 100 ||
    readNumericFlag('max-old-space-size') * MB ||
    (resourceLimits.maxOldGenerationSizeMb ?? 0) * MB
  )
}

function estimateYoungGenerationBytes(heapLimit: number): number {
  const semiSpaceMb = readNumericFlag('max-semi-space-size')
  // V8 rounds the size of a semi-space up to a power of two.
  if (semiSpaceMb > 0) return SEMI_SPACE_COUNT * 2 ** Math.ceil(Math.log2(semiSpaceMb)) * MB
  // By default V8 scales the young generation with --max-heap-size, or else with the system's memory.
  const scaledBytes = readNumericFlag('max-heap-size') > 0 ? heapLimit / 4 : getSystemMemoryBytes() / 16
  return Math.min(scaledBytes, MAX_DEFAULT_YOUNG_BYTES)
}

function getSystemMemoryBytes(): number {
  return Math.min(totalmem(), process.constrainedMemory() || Number.POSITIVE_INFINITY)
}

/** Returns the flag's last value, or 0 if it is absent. The command line overrides NODE_OPTIONS. */
function readNumericFlag(name: string): number {
  const flags = [process.env.NODE_OPTIONS, ...process.execArgv].join(' ').replaceAll('_', '-').replaceAll('"', '')
  const matches = [...flags.matchAll(new RegExp(`(?:^|\\s)--?${name}[= ]+([\\d.]+)`, 'g'))]
  return Number(matches.at(-1)?.[1] ?? 0)
}
