import { Html, html } from './html.ts'

/** Longer than the default double-click interval of desktop systems, which is 500 ms. */
const CLICK_DELAY_MS = 700
/** After this time a form can be submitted again, in case the first request was lost. */
const RESUBMIT_DELAY_MS = 5000

const STYLE = `form.guarded { animation: poppy-click-delay ${CLICK_DELAY_MS}ms }
@keyframes poppy-click-delay { from, to { pointer-events: none } }`

// The script is optional: the server also accepts only one decision.
const SCRIPT = `for (const form of document.querySelectorAll('form.guarded')) {
  let submittedAt = -Infinity
  form.addEventListener('submit', (event) => {
    if (event.submitter?.hidden) return
    if (event.timeStamp - submittedAt < ${RESUBMIT_DELAY_MS}) event.preventDefault()
    else submittedAt = event.timeStamp
  })
  addEventListener('pageshow', () => { submittedAt = -Infinity })
  const checkboxes = [...form.querySelectorAll('[type=checkbox]')]
  const saved = history.state?.poppyChecked
  if (saved) for (const checkbox of checkboxes) checkbox.checked = saved.includes(checkbox.value)
  form.addEventListener('change', () => {
    const poppyChecked = checkboxes.filter(({ checked }) => checked).map(({ value }) => value)
    history.replaceState({ ...history.state, poppyChecked }, '')
  })
}`

/**
 * Makes each `<form class="guarded">` in `content` ignore clicks while the page appears. With JavaScript, the form
 * also ignores a second submission and keeps its checkboxes across a reload. The guard is part of the content, so that
 * it applies inside a site's own layout.
 */
export function addFormGuard(content: Html, nonce: string): Html {
  return html`<style nonce="${nonce}">${new Html(STYLE)}</style>${content}<script nonce="${nonce}">${new Html(SCRIPT)}</script>`
}
