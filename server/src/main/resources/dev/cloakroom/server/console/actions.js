// Buttons that change something, the question before one that cannot be undone, and the word on how it went.
import { html, useEffect, useLayoutEffect, useRef, useState } from './preact.js';
import { refresh } from './api.js';

let showQuestion, showOutcome;

/** Resolves to whether the user agrees. */
export const ask = question => new Promise(resolve => showQuestion({ ...question, resolve }));

/** `run` resolves to a sentence for the user, or to nothing if they thought better of it. */
export function Action({ run, kind, label, children }) {
  const [isBusy, setBusy] = useState(false);
  async function click() {
    if (isBusy) return;
    setBusy(true);
    await run().then(
      text => text && showOutcome({ text, tone: 'good' }),
      error => showOutcome({ text: error.message, tone: 'bad' }));
    setBusy(false);
    refresh();
  }
  // A disabled button would lose the keyboard's focus.
  return html`<button type="button" class=${kind} aria-label=${label} aria-disabled=${isBusy} onClick=${click}>${children}</button>`;
}

export function Question() {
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
        ${question.body}
        <div class="row">
          <button autofocus>Cancel</button>
          <button class="danger primary" value="yes">${question.verb}</button>
        </div>
      </form>
    </dialog>`;
}

export function Outcome() {
  const [outcome, setOutcome] = useState();
  showOutcome = setOutcome;
  useEffect(() => {
    const timer = outcome?.tone === 'good' && setTimeout(setOutcome, 8000);
    return () => clearTimeout(timer);
  }, [outcome]);
  return html`
    <div class="toast" role="status">
      ${outcome && html`
        <div class="card row ${outcome.tone}-tone">
          <p>${outcome.text}</p>
          <button class="small" onClick=${() => setOutcome()}>Close</button>
        </div>`}
    </div>`;
}
