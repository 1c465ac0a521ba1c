// Transactions and uploads that have begun and not ended.
import { html } from './preact.js';
import { Action, confirmAndRun } from './actions.js';
import { get, isMessage, post, query, request, useLive } from './api.js';
import { counted, size } from './format.js';
import { Badge, Bar, Empty, Live, Time } from './parts.js';

async function load() {
  const [rest, ...pages] = await Promise.all(['console/underway', 'v1/transactions?state=prepared', 'v1/transactions?state=open'].map(get));
  return { ...rest, transactions: pages.flatMap(page => page.items), hasMore: pages.some(page => page.next) };
}

const TUS = { 'Tus-Resumable': '1.0.0' };

const settle = (id, verb) => confirmAndRun(async () => {
  const commits = verb === 'Commit';
  const { xid, state, messages, confirmation } = await get(`v1/transactions/${id}`);
  if (!['open', 'prepared'].includes(state)) throw new Error(`The transaction is already ${state.replace('-', ' ')}.`);
  const path = `v1/transactions/${id}/${commits ? 'commit' : 'rollback'}${query({ confirm: confirmation })}`;
  return {
    title: `${verb} this transaction?`,
    body: html`
      <p>${commits ? 'This delivers' : 'This destroys'} the ${counted(messages.length, 'upload')} of <code>${xid ?? id}</code>.</p>
      <p class="notice warn-tone">
        ${state === 'prepared'
          ? 'Its client may have decided otherwise for its own database. Settle it here only if that client is lost for good.'
          : 'Its client may still be adding to it.'}
      </p>`,
    verb,
    run: async () => `The transaction is ${(await post(path)).state.replace('-', ' ')}.`,
  };
});

const FINISHED = 'Its sender has finished it, so it is a message now.';

/**
 * The list gives the current offset, since a tus HEAD would break off a running transfer. If the offset has moved, it
 * will move again, so the second question is about all that arrives.
 */
const giveUp = id => confirmAndRun(async isMoving => {
  const upload = (await get('console/underway')).uploads.find(one => one.id === id);
  if (!upload) throw new Error(await isMessage(id) ? FINISHED : 'The upload is no longer there.');
  async function run() {
    await request('DELETE', `v1/uploads/${id}`, { ...TUS, ...!isMoving && { 'Cloakroom-Expected-Offset': upload.received } });
    if (await isMessage(id)) throw new Error(FINISHED);
    return 'The upload is given up.';
  }
  return {
    title: 'Give this upload up?',
    body: html`
      <p>
        ${isMoving && 'Its sender is still sending. '}The ${size(upload.received)} that have arrived${isMoving && ', and any more that arrive,'} are deleted, and its sender has to start again.
      </p>`,
    verb: 'Give up',
    run,
  };
});

const NotYours = ({ verb }) => html`<span class="soft">Only its sender or an <code>admin</code> token can ${verb}.</span>`;

const Transaction = ({ transaction, isOwn }) => html`
  <tr>
    <td><code>${transaction.id}</code><p class="soft"><bdi>${transaction.xid}</bdi></p></td>
    <td><${Badge} word=${transaction.state} /></td>
    <td>${transaction.sender}</td>
    <td class="amount">${counted(transaction.messages.length, 'upload')}</td>
    <td class="amount soft"><${Time} at=${transaction.createdAt} /></td>
    <td>
      ${!isOwn ? html`<${NotYours} verb="settle it" />` : html`
        <div class="row">
          <${Action} kind="small" run=${() => settle(transaction.id, 'Commit')}>Commit…<//>
          <${Action} kind="small danger" run=${() => settle(transaction.id, 'Roll back')}>Roll back…<//>
        </div>`}
    </td>
  </tr>`;

function Upload({ upload, isOwn }) {
  const progress = size(upload.received) + (upload.length === null ? '' : ` of ${size(upload.length)}`);
  return html`
    <li class="pad stack">
      <div class="row apart">
        <div>
          <bdi>${upload.name ?? upload.id}</bdi>
          <p class="soft">
            ${progress} into ${upload.inbox}${upload.sender && html`, from <bdi>${upload.sender}</bdi>`}. It expires <${Time} at=${upload.expiresAt} />.
          </p>
        </div>
        ${upload.transaction
          ? html`<span class="soft">Part of transaction <code>${upload.transaction.slice(-8)}</code></span>`
          : isOwn ? html`<${Action} kind="small danger" run=${() => giveUp(upload.id)}>Give up…<//>` : html`<${NotYours} verb="give it up" />`}
      </div>
      ${upload.length > 0 && html`<${Bar} parts=${[{ paint: 'uploading', share: upload.received / upload.length }]} label=${progress} />`}
    </li>`;
}

export default function Unfinished({ self }) {
  const owns = ({ sender }) => self.may.includes('admin') || (self.inboxes.length > 0 && sender === self.token);
  const show = ({ inDoubt, transactions, hasMore, uploads }) => html`
    ${inDoubt.length > 0 && html`
      <section class="notice bad-tone">
        <h2>In doubt</h2>
        ${inDoubt.map(sentence => html`<p>${sentence}.</p>`)}
        <p class="soft">The node settles each by itself as soon as its folder, database or broker is back.</p>
      </section>`}
    <section>
      <h2>Clients’ transactions</h2>
      ${transactions.length > 0 ? html`
        <div class="card">
          <table>
            <thead><tr><th>Transaction</th><th>State</th><th>Sender</th><th class="amount">Holds</th><th class="amount">Opened</th><td /></tr></thead>
            <tbody>${transactions.map(one => html`<${Transaction} key=${one.id} transaction=${one} isOwn=${owns(one)} />`)}</tbody>
          </table>
        </div>` : html`
        <${Empty} title="None is open or prepared" command="cloakroom send --atomic FILE...">A transaction makes messages of all its uploads, or of none.<//>`}
      ${hasMore && html`<p class="soft">These are the newest. <code>cloakroom transactions</code> lists all.</p>`}
    </section>
    <section>
      <h2>Resumable uploads</h2>
      ${uploads.length > 0
        ? html`<ul class="list card">${uploads.map(one => html`<${Upload} key=${one.id} upload=${one} isOwn=${owns(one)} />`)}</ul>`
        : html`<${Empty} title="None is waiting for its sender" command="cloakroom send BIG-FILE">One that is cut off waits here, and the same command goes on with it.<//>`}
    </section>`;
  return html`<h1>Unfinished</h1><${Live} of=${useLive('unfinished', load)} show=${show} />`;
}
