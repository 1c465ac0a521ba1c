// The dialog that redirects deliveries to another outlet.
import { html } from './preact.js';
import { Action, confirmAndRun } from './actions.js';

/** `redirect` gets the chosen outlet, and resolves to a sentence for the user. There is no button if there is no other outlet. */
export function RedirectButton({ from, outlets, subject, label, kind, redirect }) {
  const targets = outlets.filter(outlet => outlet !== from);
  const ask = () => confirmAndRun(async () => {
    let to = targets[0];
    return {
      title: html`Redirect <bdi>${subject}</bdi>?`,
      body: html`
        <label>To outlet<select onChange=${event => to = event.target.value}>${targets.map(name => html`<option value=${name}>${name}</option>`)}</select></label>
        <p class="soft">That outlet delivers ${from && `instead of ${from}, `}whatever its filter says.</p>`,
      verb: 'Redirect',
      run: () => redirect(to),
    };
  });
  return targets.length > 0 && html`<${Action} kind=${kind} label=${label} run=${ask}>Redirect…<//>`;
}
