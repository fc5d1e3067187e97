/** The one style sheet of the kit's pages. Only buttons and checkboxes take `color`, so that any colour is readable. */
export function createStyleSheet(color = '#0f766e'): string {
  return `
:root { color-scheme: light dark; --accent: ${color}; --on-accent: ${getContrastColor(color)};
  --page: #f4f5f7; --card: #fff; --text: #1b1f24; --soft: #555e68; --line: #d5d9de; --wash: #eef0f3;
  --warn: #6b4200; --warn-wash: #fff4dc; --bad: #b3261e }
@media (prefers-color-scheme: dark) { :root {
  --page: #111418; --card: #1b1f24; --text: #eef0f3; --soft: #aab2bc; --line: #3a414a; --wash: #2a3038;
  --warn: #f5d28a; --warn-wash: #352b14; --bad: #ffb4ab } }
* { box-sizing: border-box }
body { margin: 0; padding: clamp(1rem, 5vw, 3rem) 1rem; background: var(--page); color: var(--text); font: 1rem/1.5 system-ui, sans-serif; overflow-wrap: anywhere }
header, main { max-width: 30rem; margin: 0 auto }
header a { display: flex; gap: .6rem; align-items: center; width: fit-content; min-height: 2.75rem; margin-bottom: .5rem; font-weight: 600; text-decoration: none }
header img { height: 2rem; max-width: 10rem; object-fit: contain }
main { padding: clamp(1.25rem, 5vw, 2rem); background: var(--card); border: 1px solid var(--line); border-radius: .875rem }
main > :last-child, main > :has(+ script) { margin-bottom: 0 }
h1 { margin: 0 0 1rem; font-size: 1.35rem; line-height: 1.25; text-wrap: balance }
a { color: inherit; text-underline-offset: .15em }
ul { margin: .75rem 0; padding-left: 1.25rem }
dl { display: grid; grid-template-columns: fit-content(45%) 1fr; gap: .25rem 1rem; margin: 1rem 0; font-size: .9rem }
dt { color: var(--soft) }
dd { margin: 0 }
.soft { color: var(--soft); font-size: .9rem }
.notice { padding: .7rem .9rem; color: var(--warn); background: var(--warn-wash); border-radius: .5rem; font-size: .9rem }
.problem { color: var(--bad); font-size: .9rem }
.agent { display: flex; gap: .8rem; align-items: center }
.agent > div { min-width: 0 }
.agent .mark { flex: none; display: grid; place-items: center; width: 3rem; height: 3rem; overflow: hidden; background: var(--wash); border-radius: .75rem; font-size: 1.3rem; font-weight: 600 }
.agent iframe { width: 3rem; height: 3rem; border: 0; color-scheme: light }
.agent .name { display: block; overflow: hidden; font-weight: 600 }
.agent .domain { display: block; font: .9rem/1.4 ui-monospace, monospace }
.entry { margin-top: 1.25rem; padding-top: 1.25rem; border-top: 1px solid var(--line) }
fieldset { min-width: 0; margin: 0; padding: 0; border: 0 }
legend, .field { display: block; padding: 0; font-weight: 600 }
.choice { display: flex; gap: .75rem; padding: .65rem 0; border-bottom: 1px solid var(--line); cursor: pointer }
.choice input { flex: none; width: 1.25rem; height: 1.25rem; margin: .125rem 0 0; accent-color: var(--accent) }
.tags { display: flex; flex-wrap: wrap; gap: .25rem; margin-top: .2rem }
.tag { display: inline-block; padding: 0 .5rem; background: var(--wash); border-radius: 1rem; font-size: .8rem }
.tag.warn { color: var(--warn); background: var(--warn-wash) }
.code { display: block; width: 100%; margin-top: .4rem; padding: .6rem; color: inherit; background: var(--wash); border: 0; border-radius: .5rem; font: 600 1.5rem/1.3 ui-monospace, monospace; letter-spacing: .1em; text-align: center; text-transform: uppercase }
input.code { background: none; border: 1px solid var(--soft) }
::placeholder { color: var(--soft); font-weight: 400 }
input[aria-invalid] { border-color: var(--bad) }
.actions { display: flex; flex-wrap: wrap; gap: .75rem; margin-top: 1.25rem }
.actions button { flex: 1 0 6rem }
.actions .button { flex: 1 0 100% }
.button { text-align: center; text-decoration: none }
.link { display: inline-block; padding: .7rem 0 }
summary { padding: .7rem 0; cursor: pointer }
details { margin-top: .75rem }
details p { margin: 0 }
button, .button { padding: .7rem 1.2rem; font: inherit; font-weight: 600; color: var(--on-accent); background: var(--accent); border: 1px solid color-mix(in srgb, var(--text) 30%, var(--accent)); border-radius: .5rem; cursor: pointer }
button.secondary, .button.secondary { color: var(--text); background: none; border: 1px solid var(--soft) }
:focus-visible { outline: 3px solid var(--text); outline-offset: 2px }
`
}

/** Black or white, whichever has more contrast with a hex colour. That is always over 4.5:1 (WCAG 2.2 §1.4.3). */
function getContrastColor(color: string): string {
  const digits = color.length === 4 ? color.replace(/\w/g, '$&$&') : color
  const getLinearChannel = (index: number): number => {
    const value = Number.parseInt(digits.slice(index, index + 2), 16) / 255
    return value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4
  }
  const luminance = 0.2126 * getLinearChannel(1) + 0.7152 * getLinearChannel(3) + 0.0722 * getLinearChannel(5)
  return (luminance + 0.05) / 0.05 > 1.05 / (luminance + 0.05) ? '#000' : '#fff'
}
