// The page of unfinished transactions, JMS messages and uploads.
import { html } from './preact.js';
import { Action, confirmAndRun } from './actions.js';
import { get, isMessage, post, query, request, useLive } from './api.js';
import { pluralize, formatSize } from './format.js';
import { Badge, Bar, EmptyState, LiveData, Time } from './parts.js';
import { UnfinishedReferences } from './references.js';

async function load() {
  const [rest, references, ...pages] = await Promise.all(
    ['console/underway', 'v1/references?unfinished', 'v1/transactions?state=prepared', 'v1/transactions?state=open'].map(get));
  return { ...rest, references, transactions: pages.flatMap(page => page.items), hasMore: pages.some(page => page.next) };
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
      <p>${commits ? 'This delivers' : 'This destroys'} the ${pluralize(messages.length, 'upload')} of <code>${xid ?? id}</code>.</p>
      ${xid?.startsWith('jms:') && html`<p>It also ${commits ? 'commits' : 'rolls back'} the large JMS messages that were sent or received in it.</p>`}
      <p class="notice warn-tone">
        ${state === 'prepared'
          ? 'Its client may have made the opposite decision for its own database. Settle it here only if that client will never return.'
          : 'Its client may still be adding to it.'}
      </p>`,
    verb,
    run: async () => `The transaction is ${(await post(path)).state.replace('-', ' ')}.`,
  };
});

const FINISHED = 'Its sender has finished it, so it is a message now.';

/**
 * Reads the current offset from the list, because a tus HEAD would interrupt a running transfer. If the offset has
 * changed, it will change again, so the second confirmation covers all bytes that arrive.
 */
const abortUpload = id => confirmAndRun(async isStillSending => {
  const upload = (await get('console/underway')).uploads.find(one => one.id === id);
  if (!upload) throw new Error(await isMessage(id) ? FINISHED : 'The upload no longer exists.');
  async function run() {
    await request('DELETE', `v1/uploads/${id}`, { ...TUS, ...!isStillSending && { 'Cloakroom-Expected-Offset': upload.received } });
    if (await isMessage(id)) throw new Error(FINISHED);
    return 'The upload was aborted.';
  }
  return {
    title: 'Abort this upload?',
    body: html`
      <p>
        ${isStillSending && 'Its sender is still sending. '}The ${formatSize(upload.received)} that have arrived${isStillSending && ', and any more that arrive,'} are deleted, and its sender has to start again.
      </p>`,
    verb: 'Abort',
    run,
  };
});

const NotOwnerNote = ({ verb }) => html`<span class="soft">Only its sender or an <code>admin</code> token can ${verb}.</span>`;

const Transaction = ({ transaction, isOwn }) => html`
  <tr>
    <td><code>${transaction.id}</code><p class="soft"><bdi>${transaction.xid}</bdi></p></td>
    <td><${Badge} word=${transaction.state} /></td>
    <td>${transaction.sender}</td>
    <td class="amount">${pluralize(transaction.messages.length, 'upload')}</td>
    <td class="amount soft"><${Time} at=${transaction.createdAt} /></td>
    <td>
      ${!isOwn ? html`<${NotOwnerNote} verb="settle it" />` : html`
        <div class="row">
          <${Action} kind="small" run=${() => settle(transaction.id, 'Commit')}>Commit…<//>
          <${Action} kind="small danger" run=${() => settle(transaction.id, 'Roll back')}>Roll back…<//>
        </div>`}
    </td>
  </tr>`;

function Upload({ upload, isOwn }) {
  const progress = formatSize(upload.received) + (upload.length === null ? '' : ` of ${formatSize(upload.length)}`);
  return html`
    <li class="pad stack">
      <div class="row apart">
        <div>
          <bdi>${upload.name ?? upload.id}</bdi>
          <p class="soft">
            ${progress} into ${upload.inbox}${upload.sender && html`, from <bdi>${upload.sender}</bdi>`}. ${upload.expiresAt.startsWith('9999') ? 'It is complete, and is kept until its sender renames it.' : html`It expires <${Time} at=${upload.expiresAt} />.`}
          </p>
        </div>
        ${upload.transaction
          ? html`<span class="soft">Part of transaction <code>${upload.transaction.slice(-8)}</code></span>`
          : isOwn ? html`<${Action} kind="small danger" run=${() => abortUpload(upload.id)}>Abort…<//>` : html`<${NotOwnerNote} verb="abort it" />`}
      </div>
      ${upload.length > 0 && html`<${Bar} parts=${[{ paint: 'uploading', share: upload.received / upload.length }]} label=${progress} />`}
    </li>`;
}

export default function Unfinished({ self }) {
  const owns = ({ sender }) => self.may.includes('admin') || (self.inboxes.length > 0 && sender === self.token);
  const show = ({ inDoubt, references, transactions, hasMore, uploads }) => html`
    ${inDoubt.length > 0 && html`
      <section class="notice bad-tone">
        <h2>In doubt</h2>
        ${inDoubt.map(sentence => html`<p>${sentence}.</p>`)}
        <p class="soft">The node recovers each one automatically when its folder, database or broker is available again.</p>
      </section>`}
    <section>
      <h2>Client transactions</h2>
      ${transactions.length > 0 ? html`
        <div class="card">
          <table>
            <thead><tr><th>Transaction</th><th>State</th><th>Sender</th><th class="amount">Uploads</th><th class="amount">Opened</th><td /></tr></thead>
            <tbody>${transactions.map(one => html`<${Transaction} key=${one.id} transaction=${one} isOwn=${owns(one)} />`)}</tbody>
          </table>
        </div>` : html`
        <${EmptyState} title="No open or prepared transactions" command="cloakroom send --atomic FILE...">A transaction commits all of its uploads as messages, or none of them.<//>`}
      ${hasMore && html`<p class="soft">Only the newest are shown. <code>cloakroom transactions</code> lists all of them.</p>`}
    </section>
    <${UnfinishedReferences} page=${references} mayOperate=${self.may.includes('operate')} />
    <section>
      <h2>Resumable uploads</h2>
      ${uploads.length > 0
        ? html`<ul class="list card">${uploads.map(one => html`<${Upload} key=${one.id} upload=${one} isOwn=${owns(one)} />`)}</ul>`
        : html`<${EmptyState} title="No unfinished uploads" command="cloakroom send BIG-FILE">An interrupted upload is listed here. Run the same command again to resume it.<//>`}
    </section>`;
  return html`<h1>Unfinished</h1><${LiveData} of=${useLive('unfinished', load)} show=${show} />`;
}
