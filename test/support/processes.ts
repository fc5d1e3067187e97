/** With this Node flag, a child process resolves `poppy-kit` to the TypeScript sources. */
export const SOURCE_CONDITION = '--conditions=@poppy-kit/source'
