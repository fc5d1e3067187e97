// The property tests of `npm test`, with many more runs. Set FUZZ_SEED to generate other requests.
import { describe, vi } from 'vitest'

process.env.FUZZ_RUNS ??= '3000'
process.env.FUZZ_SCALE ??= '15'
process.env.ROUTER_RUNS ??= '100'
vi.setConfig({ testTimeout: 900_000 })

describe('JSON', () => import('../../protocol/json.test.ts'))
describe('JWTs', () => import('../../protocol/jwt.test.ts'))
describe('URLs', () => import('../../protocol/addresses.test.ts'))
describe('OpenAPI matching', () => import('../../openapi/routers.test.ts'))
describe('proofs and return URLs', () => import('./proofs.test.ts'))
describe('endpoints', () => import('./endpoints.test.ts'))
