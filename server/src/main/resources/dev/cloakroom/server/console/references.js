// The unfinished references of JMS messages, on the page of unfinished work.
import { html } from './preact.js';
import { Action, confirmAndRun } from './actions.js';
import { get, post, query } from './api.js';
import { formatSize } from './format.js';
import { Badge, Time } from './parts.js';

const decide = (id, verb) => confirmAndRun(async () => {
  const keeps = verb === 'Keep';
  const { state, destination, size, confirmation } = await get(`v1/references/${id}`);
  if (!['sending', 'received'].includes(state)) throw new Error(`The reference is now ${state}.`);
  return {
    title: `${verb} this reference?`,
    body: html`
      <p>${keeps ? 'Its payload then waits for a consumer.' : `This destroys its payload of ${formatSize(size)}, unless another reference keeps it.`}</p>
      <p class="notice warn-tone">
        Do this only if <bdi>${destination}</bdi> or a dead-letter queue has ${keeps ? 'a' : 'no'} message
        ${' '}with <code>cloakroomReference = '${id}'</code>${keeps ? '.' : ', and no application is still working on it.'}
      </p>`,
    verb,
    run: async () => `The reference is ${(await post(`v1/references/${id}/${verb.toLowerCase()}${query({ confirm: confirmation })}`)).state}.`,
  };
});

const Reference = ({ reference, mayOperate }) => html`
  <tr>
    <td><a href="#/messages/${reference.messageId}"><code>${reference.id}</code></a><p class="soft"><bdi>${reference.destination}</bdi></p></td>
    <td><${Badge} word=${reference.state} /></td>
    <td class="amount">${formatSize(reference.size)}</td>
    <td class="amount soft"><${Time} at=${reference.changedAt} /></td>
    <td>
      ${reference.transaction
        ? html`<span class="soft">Part of transaction <code>${reference.transaction.slice(-8)}</code></span>`
        : mayOperate && html`
          <div class="row">
            <${Action} kind="small" run=${() => decide(reference.id, 'Keep')}>Keep…<//>
            <${Action} kind="small danger" run=${() => decide(reference.id, 'Terminate')}>Terminate…<//>
          </div>`}
    </td>
  </tr>`;

export const UnfinishedReferences = ({ page, mayOperate }) => page.items.length > 0 && html`
  <section>
    <h2>JMS messages</h2>
    <p class="soft">These are being sent or processed. If their application has crashed, it is unknown whether the broker has them, so their payloads are kept.</p>
    <div class="card">
      <table>
        <thead><tr><th>Reference</th><th>State</th><th class="amount">Size</th><th class="amount">Since</th><td /></tr></thead>
        <tbody>${page.items.map(one => html`<${Reference} key=${one.id} reference=${one} mayOperate=${mayOperate} />`)}</tbody>
      </table>
    </div>
    ${page.next && html`<p class="soft">Only some are shown. <code>cloakroom references</code> lists all of them.</p>`}
  </section>`;
