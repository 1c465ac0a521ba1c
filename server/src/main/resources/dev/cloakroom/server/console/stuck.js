// What is suspended, by outlet and cause, and the two ways out.
import { html } from './preact.js';
import { Action, ask } from './actions.js';
import { get, post, query } from './api.js';
import { counted, deliveries, number, size } from './format.js';
import { Code, messagesLink, Name, Time } from './parts.js';

async function retry(scope) {
  const { count } = await post('v1/suspended/retry' + query(scope));
  if (count === 0) throw new Error('Nothing was retried. If the outlet was removed, put it back first.');
  return `Retried ${deliveries(count)}.`;
}

/** What is suspended while the question is open is left alone. */
async function terminate(scope) {
  const loss = await get('console/loss' + query(scope));
  const agrees = await ask({
    title: `Terminate ${deliveries(loss.deliveries)}?`,
    body: html`
      <p>They are suspended as <${Code}>${scope.code}<//>${scope.outlet && ` at outlet ${scope.outlet}`}, and will not be delivered.</p>
      <p class="notice bad-tone"><strong>This destroys ${counted(loss.payloads, 'payload')}, ${size(loss.bytes)} in all, for good.</strong></p>
      ${loss.payloads < loss.deliveries && html`<p class="soft">The other payloads stay for as long as another delivery, or their inbox’s <code>keep</code>, claims them.</p>`}`,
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
          The first <${Time} at=${since} />. Newest: ${newest.map(message => html`<${Name} of=${message} />, `)}
          <a href=${messagesLink({ ...scope, state: 'suspended' })}>see all</a>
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
