// Action buttons, the confirmation dialog for actions that cannot be undone, and the toast that shows the result.
import { html, useEffect, useLayoutEffect, useRef, useState } from './preact.js';
import { events, refresh } from './api.js';

let showQuestion, showOutcome;

/** Shows the confirmation dialog, and resolves to whether the user agrees. */
const askUser = question => new Promise(resolve => showQuestion({ ...question, resolve }));

/** The error codes which mean that the state has changed since the user confirmed it. */
const STATE_CHANGED_CODES = ['stale-confirmation', 'wrong-offset'];

/**
 * Asks for confirmation before an action that cannot be undone. `prepare` reads the current state, and resolves to a
 * question whose `run` sends that state with the request. If the node reports that the state has changed, `prepare` is
 * called again with `true`, and the user is asked again.
 */
export async function confirmAndRun(prepare) {
  for (let hasChanged = false; ; hasChanged = true) {
    const question = await prepare(hasChanged);
    if (!await askUser({ ...question, hasChanged })) return undefined;
    try {
      return await question.run();
    } catch (error) {
      if (!STATE_CHANGED_CODES.includes(error.code)) throw error;
    }
  }
}

/** A button. `run` resolves to a sentence for the user, to `{ text, tone }`, or to nothing if the user cancelled. */
export function Action({ run, kind, label, children }) {
  const [isBusy, setBusy] = useState(false);
  async function click() {
    if (isBusy) return;
    setBusy(true);
    await run().then(
      outcome => outcome && showOutcome(outcome.text ? outcome : { text: outcome, tone: 'good' }),
      error => showOutcome(error.status === 0
        ? { text: `${error.message} ${error.consequence ?? 'It is not known whether this was done.'}`, tone: 'bad', isOutage: true }
        : { text: error.message, tone: 'bad' }));
    setBusy(false);
    refresh();
  }
  // Use aria-disabled, because a disabled button would lose the keyboard focus.
  return html`<button type="button" class=${kind} aria-label=${label} aria-disabled=${isBusy} onClick=${click}>${children}</button>`;
}

/** The second click of a double click must not confirm a dialog that has just reopened. */
const ignoreDoubleClick = event => event.detail > 1 && event.preventDefault();

export function ConfirmDialog() {
  const [question, setQuestion] = useState();
  const dialog = useRef();
  showQuestion = setQuestion;
  useLayoutEffect(() => question && dialog.current.showModal(), [question]);
  function close() {
    question.resolve(dialog.current.returnValue === 'yes');
    setQuestion();
  }
  return question && html`
    <dialog class="card" ref=${dialog} aria-labelledby="question" onclose=${close}>
      <form method="dialog">
        <h2 id="question">${question.title}</h2>
        ${question.hasChanged && html`<p role="alert"><strong>This changed while the dialog was open. Please check it again.</strong></p>`}
        ${question.body}
        <div class="row">
          <button autofocus>Cancel</button>
          <button class="danger primary" value="yes" onClick=${ignoreDoubleClick}>${question.verb}</button>
        </div>
      </form>
    </dialog>`;
}

export function Toast() {
  const [outcome, setOutcome] = useState();
  showOutcome = setOutcome;
  useEffect(() => {
    const timer = outcome?.tone === 'good' && setTimeout(setOutcome, 8000);
    return () => clearTimeout(timer);
  }, [outcome]);
  useEffect(() => events.addEventListener('reachable', () => setOutcome(shown => shown?.isOutage ? undefined : shown)), []);
  return html`
    <div class="toast" role="status">
      ${outcome && html`
        <div class="card row ${outcome.tone}-tone">
          <p>${outcome.text}</p>
          <button class="small" onClick=${() => setOutcome()}>Close</button>
        </div>`}
    </div>`;
}
