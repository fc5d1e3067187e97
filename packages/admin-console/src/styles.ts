/** Extends the style sheet of the kit's pages. */
export const CONSOLE_STYLES = `
body { padding: 1rem clamp(.5rem, 3vw, 2rem) 3rem }
header, main { max-width: 64rem }
header { margin-bottom: 1rem }
header p { display: flex; flex-wrap: wrap; justify-content: space-between; align-items: baseline; gap: 0 1rem; margin: 0 .25rem .5rem }
nav { display: flex; flex-wrap: wrap; gap: .25rem }
header nav a { margin: 0; padding: .6rem .75rem; gap: .4rem; border-radius: .5rem; font-weight: 500 }
nav a:hover { background: var(--wash) }
header nav a[aria-current] { background: var(--accent); color: var(--on-accent) }
nav span:empty { display: none }
main { padding: clamp(1rem, 4vw, 2rem) }
h2 { margin: 1.75rem 0 .5rem; font-size: 1.1rem }
h3 { margin: 1rem 0 .25rem; color: var(--soft); font-size: .9rem }
code { font-size: .85em }
dl { grid-template-columns: fit-content(40%) 1fr; overflow-wrap: break-word }
dd { min-width: 0; overflow-wrap: anywhere }
dd dl, dd ul { margin: 0; font-size: inherit }
.rows { margin: 0; padding: 0; list-style: none }
.rows > li { display: flex; flex-wrap: wrap; justify-content: space-between; align-items: baseline; gap: .15rem 1rem; padding: .65rem 0; border-top: 1px solid var(--line) }
.rows > li > * { min-width: 0 }
.rows a { display: inline-block; min-height: 1.5rem }
.timeline > li { display: grid; grid-template-columns: 4.25rem 1fr; gap: .6rem; padding: .5rem; border-left: 3px solid transparent }
.timeline time { color: var(--soft); font-size: .85rem; font-variant-numeric: tabular-nums }
.timeline p, .messages p { margin: 0 }
.timeline .failure { border-left-color: var(--bad) }
.failure strong { color: var(--bad) }
.charts { display: grid; grid-template-columns: repeat(auto-fit, minmax(14rem, 1fr)); gap: 1rem }
figure { margin: 0; padding: .9rem; border: 1px solid var(--line); border-radius: .6rem }
figcaption strong { display: block; font-size: 1.6rem }
figure svg { display: block; width: 100%; height: 4rem; margin-top: .5rem; border-bottom: 1px solid var(--soft); fill: color-mix(in srgb, var(--accent) 75%, var(--text)) }
figure.failure svg { fill: var(--bad) }
.axis { display: flex; justify-content: space-between; margin: .2rem 0 0; font-size: .8rem }
form { max-width: 40rem }
.field { margin: 1rem 0 .35rem }
input[type=search], input[type=text], textarea { display: block; width: 100%; min-width: 0; padding: .65rem; font: inherit; color: inherit; background: none; border: 1px solid var(--soft); border-radius: .5rem }
.search { display: flex; gap: .5rem; margin-top: .25rem }
.search button { flex: none }
.actions { align-items: center }
.actions button, .actions .button { flex: 0 1 auto }
a.button { display: inline-block; padding: .7rem 1.2rem; color: inherit; background: none; border: 1px solid var(--soft); border-radius: .5rem; font-weight: 600; text-decoration: none }
.messages { display: grid; gap: .6rem; max-width: 40rem; margin: 0; padding: 0; list-style: none }
.messages > li { max-width: 90%; padding: .6rem .8rem; background: var(--wash); border-radius: .6rem; justify-self: start }
.messages > .assistant, .messages > .staff { justify-self: end; background: none; border: 1px solid var(--line) }
.messages > .staff { border: 2px solid var(--accent) }
.messages > .event { justify-self: center; background: none; font-size: .9rem; text-align: center }
.messages dl { margin: .25rem 0 0 }
.messages time { white-space: nowrap }
#latest { scroll-margin-top: 50vh }
.text { white-space: pre-wrap }
`
