// Suspended deliveries, grouped by outlet and cause, with the actions Retry, Redirect and Terminate.
import { html } from './preact.js';
import { Action, confirmAndRun } from './actions.js';
import { get, post, query } from './api.js';
import { pluralize, formatDeliveries, formatNumber, formatSize } from './format.js';
import { Code, messagesLink, MessageLink, Time } from './parts.js';
import { RedirectButton } from './redirect.js';

const countAre = count => `${formatNumber(count)} ${count === 1 ? 'is' : 'are'}`;

async function retry(scope) {
  const { count, noOutlet, paused } = await post('v1/suspended/retry' + query(scope));
  const text = [
    count > 0 ? `Retried ${formatDeliveries(count)}.` : 'Nothing was retried.',
    paused > 0 && `${countAre(paused)} waiting for a paused outlet to be resumed.`,
    noOutlet > 0 && `${countAre(noOutlet)} still suspended with no outlet. Change a filter, or put the removed outlet back.`,
  ].filter(Boolean).join(' ');
  return { text, tone: count === 0 || noOutlet > 0 ? 'bad' : paused > 0 ? 'warn' : 'good' };
}

async function redirect(scope, to) {
  const { count, paused } = await post('v1/suspended/redirect' + query({ ...scope, to }));
  return { text: `Redirected ${formatDeliveries(count)} to ${to}${paused > 0 ? ', which is paused' : ''}.`, tone: count === 0 || paused > 0 ? 'warn' : 'good' };
}

/** Deliveries that are suspended while the dialog is open are not terminated. */
const terminate = scope => confirmAndRun(async () => {
  const { count, deletedPayloads, deletedBytes, confirmation } = await get('v1/suspended/terminate/preview' + query(scope));
  if (count === 0) throw new Error('These deliveries are no longer suspended.');
  const payloads = pluralize(deletedPayloads, 'payload');
  return {
    title: `Terminate ${formatDeliveries(count)}?`,
    body: html`
      <p>Deliveries that are suspended with <${Code}>${scope.code}<//>${scope.outlet && ` at outlet ${scope.outlet}`} will not be delivered.</p>
      <p class="notice ${deletedPayloads ? 'bad' : 'warn'}-tone">
        <strong>${deletedPayloads ? `This destroys ${payloads}, ${formatSize(deletedBytes)} in total, permanently.` : 'This destroys no payload yet.'}</strong>
      </p>
      ${deletedPayloads < count && html`<p class="soft">A remaining payload is deleted when its other deliveries have ended and its inbox’s <code>keep</code> time has passed.</p>`}`,
    verb: deletedPayloads ? `Destroy ${payloads}` : 'Terminate',
    run: async () => `Terminated ${formatDeliveries((await post('v1/suspended/terminate' + query({ ...scope, confirm: confirmation }))).count)}.`,
  };
});

function Group({ stuck: { outlet, code, count, bytes, since }, newest, outlets, mayOperate }) {
  const scope = { outlet, code };
  const error = newest.flatMap(message => [message, ...message.deliveries])
    .find(one => one.error?.code === code && (!outlet || one.outlet === outlet))?.error;
  const where = outlet ? `at ${outlet}` : 'with no outlet';
  return html`
    <li class="group pad">
      <div><strong>${formatNumber(count)}</strong><span class="soft">${formatSize(bytes)}</span></div>
      <div class="stack">
        <h3 class="row">Suspended ${where} <${Code}>${code}<//></h3>
        <p>${error?.description}</p>
        <p class="soft">
          First suspended <${Time} at=${since} />. Newest: ${newest.map((message, index) => html`${index > 0 && ', '}<${MessageLink} of=${message} />`)} · <a
            href=${messagesLink({ ...scope, state: 'suspended' })}>List all</a>
        </p>
      </div>
      ${mayOperate && html`
        <div class="row">
          <${Action} kind=${error?.category === 'transient' && 'primary'} label="Retry all ${where}, ${code}" run=${() => retry(scope)}>Retry all<//>
          <${RedirectButton} from=${outlet} outlets=${outlets} subject=${formatDeliveries(count)} label="Redirect all ${where}, ${code}" redirect=${to => redirect(scope, to)} />
          <${Action} kind="danger" label="Terminate all ${where}, ${code}" run=${() => terminate(scope)}>Terminate…<//>
        </div>`}
    </li>`;
}

export const Stuck = ({ groups, outlets, mayOperate }) => groups.length > 0 && html`
  <section>
    <h2>Stuck</h2>
    <ul class="list card">
      ${groups.map(group => html`<${Group} key="${group.stuck.outlet} ${group.stuck.code}" ...${group} outlets=${outlets} mayOperate=${mayOperate} />`)}
    </ul>
  </section>`;
