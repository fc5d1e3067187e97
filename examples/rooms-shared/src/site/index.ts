// The site as it was before any agent came. Nothing in this directory uses the kit.
export * from './listen.ts'
export * from './login.ts'
export * from './rentals.ts'
export * from './views.ts'
