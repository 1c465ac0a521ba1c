// What is suspended, by outlet and cause, and the two ways out.
import { html } from './preact.js';
import { Action, ask } from './actions.js';
import { get, post, query } from './api.js';
import { counted, deliveries, number, size } from './format.js';
import { Code, messagesLink, Name, Time } from './parts.js';

async function retry(scope) {
  const { count } = await post('v1/suspended/retry' + query(scope));
  if (count === 0) throw new Error('Nothing was retried. If the outlet was removed, put it back first.');
  return `Retried ${deliveries(count)}.${scope.outlet ? '' : ' What still has no outlet stays here.'}`;
}

/** What is suspended while the question is open is left alone. */
async function terminate(scope) {
  const loss = await get('console/loss' + query(scope));
  const agrees = await ask({
    title: `Terminate ${deliveries(loss.deliveries)}?`,
    body: html`
      <p>What is suspended as <${Code}>${scope.code}<//>${scope.outlet && ` at outlet ${scope.outlet}`} will not be delivered.</p>
      <p class="notice ${loss.payloads ? 'bad' : 'warn'}-tone">
        <strong>${loss.payloads ? `This destroys ${counted(loss.payloads, 'payload')}, ${size(loss.bytes)} in all, for good.` : 'This destroys no payload yet.'}</strong>
      </p>
      ${loss.payloads < loss.deliveries && html`<p class="soft">A payload stays for as long as another delivery, or its inbox’s <code>keep</code>, claims it.</p>`}`,
    verb: loss.payloads ? `Destroy ${counted(loss.payloads, 'payload')}` : 'Terminate',
  });
  return agrees && `Terminated ${deliveries((await post('v1/suspended/terminate' + query({ ...scope, before: loss.before }))).count)}.`;
}

function Group({ stuck: { outlet, code, count, bytes, since }, newest, mayOperate }) {
  const scope = { outlet, code };
  const error = newest.flatMap(message => [message, ...message.deliveries])
    .find(one => one.error?.code === code && (!outlet || one.outlet === outlet))?.error;
  const where = outlet ? `at ${outlet}` : 'with no outlet';
  return html`
    <li class="group pad">
      <div><strong>${number(count)}</strong><span class="soft">${size(bytes)}</span></div>
      <div class="stack">
        <h3 class="row">Suspended ${where} <${Code}>${code}<//></h3>
        <p>${error?.description}</p>
        <p class="soft">
          It began <${Time} at=${since} />. Newest: ${newest.map((message, index) => html`${index > 0 && ', '}<${Name} of=${message} />`)} · <a
            href=${messagesLink({ ...scope, state: 'suspended' })}>List all</a>
        </p>
      </div>
      ${mayOperate && html`
        <div class="row">
          <${Action} kind=${error?.category === 'transient' && 'primary'} label="Retry all ${where}, ${code}" run=${() => retry(scope)}>Retry all<//>
          <${Action} kind="danger" label="Terminate all ${where}, ${code}" run=${() => terminate(scope)}>Terminate…<//>
        </div>`}
    </li>`;
}

export const Stuck = ({ groups, mayOperate }) => groups.length > 0 && html`
  <section>
    <h2>Stuck</h2>
    <ul class="list card">
      ${groups.map(group => html`<${Group} key="${group.stuck.outlet} ${group.stuck.code}" ...${group} mayOperate=${mayOperate} />`)}
    </ul>
  </section>`;
