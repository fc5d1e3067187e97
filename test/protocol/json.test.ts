import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { parseJsonObject, parseStrictJson, ValidationError } from '../../packages/protocol/src/index.ts'

const PROPERTY_OPTIONS = { seed: 20_261_009, numRuns: Number(process.env.FUZZ_RUNS ?? 500) }
const parse = (text) => parseStrictJson(text, 'The text')
const syntaxCharacters = fc.string({ unit: fc.constantFrom('"', '\\', ':', '{', '[', ']', '}', ',', 'a', ';', 'é') })

test('reads whatever JSON.stringify writes as JSON.parse does', () => {
  const values = fc.oneof(fc.jsonValue({ maxDepth: 8 }), fc.dictionary(syntaxCharacters, fc.array(syntaxCharacters)))
  const property = fc.property(values, fc.constantFrom(0, 2), (value, indent) => {
    const text = JSON.stringify(value, undefined, indent)
    expect(parse(text)).toEqual(JSON.parse(text))
  })
  fc.assert(property, PROPERTY_OPTIONS)
})

test('D01-SEC-14 rejects a repeated name at any depth, however it is escaped', () => {
  const escapeName = (name) =>
    `"${name.replace(/./gs, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`)}"`
  const property = fc.property(syntaxCharacters, fc.json({ maxDepth: 3 }), fc.nat(5), (name, value, depth) => {
    const object = `{${JSON.stringify(name)}:${value},"other":1,${escapeName(name)}:${value}}`
    expect(() => parse(`${'[{"a":'.repeat(depth)}${object}${'}]'.repeat(depth)}`)).toThrow('repeats')
  })
  fc.assert(property, PROPERTY_OPTIONS)
})

test('any other text is parsed or rejected, and never crashes', () => {
  const property = fc.property(syntaxCharacters, (text) => {
    try {
      expect(parse(text)).toEqual(JSON.parse(text))
    } catch (error) {
      expect(error).toBeInstanceOf(ValidationError)
    }
  })
  fc.assert(property, PROPERTY_OPTIONS)
})

test('nesting may be 32 levels and no more', () => {
  const createNestedJson = (depth) => '['.repeat(depth) + ']'.repeat(depth)
  expect(parse(createNestedJson(32))).toHaveLength(1)
  for (const depth of [33, 30_000]) expect(() => parse(createNestedJson(depth))).toThrow('32 levels')
})

test.each(['[]', 'null', '7'])('rejects %s where an object is expected', (text) => {
  expect(() => parseJsonObject(text, 'The text')).toThrow('must be a JSON object')
})

test('__proto__ is an ordinary property', () => {
  expect(Object.keys(parse('{"__proto__":{"admin":true}}'))).toEqual(['__proto__'])
  expect({}).not.toHaveProperty('admin')
})
