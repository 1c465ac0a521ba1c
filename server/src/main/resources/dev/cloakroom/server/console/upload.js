// Sends files by tus, under keys that outlive the page: the same files, chosen again, go on where they stopped.
import { isMessage, OWN_REQUEST, post, Problem, request } from './api.js';

const TUS = { 'Tus-Resumable': '1.0.0' };
const IDLE_MILLIS = 60_000;

const base64 = text => btoa(String.fromCharCode(...new TextEncoder().encode(text)));

const pause = millis => new Promise(resolve => setTimeout(resolve, millis));

const passes = error => error instanceof Problem
  && ([0, 423, 502, 503, 504].includes(error.status) || ['wrong-offset', 'key-in-use'].includes(error.code));

/** Repeats a step through an outage. */
async function persist(step, signal, onSetback) {
  for (let millis = 500; ; millis = Math.min(2 * millis, 5000)) {
    signal.throwIfAborted();
    try {
      return await step();
    } catch (error) {
      if (!passes(error)) throw error;
      await onSetback?.();
      await pause(millis);
    }
  }
}

/** Only the older API tells of an upload's progress. */
const append = (id, bytes, offset, signal, onProgress) => new Promise((resolve, reject) => {
  const exchange = new XMLHttpRequest();
  const abort = () => exchange.abort();
  let stall = setTimeout(abort, IDLE_MILLIS);
  exchange.open('PATCH', `v1/uploads/${id}`);
  Object.entries({ ...OWN_REQUEST, ...TUS, 'Upload-Offset': offset, 'Content-Type': 'application/offset+octet-stream' })
    .forEach(header => exchange.setRequestHeader(...header));
  exchange.upload.onprogress = ({ loaded }) => {
    clearTimeout(stall);
    stall = setTimeout(abort, IDLE_MILLIS);
    onProgress(offset + loaded);
  };
  exchange.onloadend = () => {
    clearTimeout(stall);
    signal.removeEventListener('abort', abort);
    if (exchange.status === 204) resolve();
    else reject(new Problem(exchange.status, exchange.responseText));
  };
  signal.addEventListener('abort', abort);
  exchange.send(bytes);
});

async function sendOne(item, inbox, headers, signal) {
  const { file } = item;
  const attempt = async () => {
    // Under its key, this also finds the upload again.
    const answer = await request('POST', `v1/inboxes/${inbox}`, {
      ...TUS, ...headers, 'Upload-Length': file.size, 'Upload-Metadata': `filename ${base64(file.name)},filetype ${base64(file.type)}`,
    });
    const offset = Number(answer.headers.get('Upload-Offset'));
    item.change({ id: answer.headers.get('Location').split('/').pop(), sent: offset, state: 'uploading' });
    signal.throwIfAborted();
    if (answer.headers.has('Upload-Expires')) await append(item.id, file.slice(offset), offset, signal, sent => item.change({ sent }));
  };
  // To the browser, a file that cannot be read is a network error.
  const requireReadable = () => file.slice(0, 1).arrayBuffer().catch(() => {
    throw new Error('It is a folder, or has been changed or removed.');
  });
  await requireReadable();
  await persist(attempt, signal, () => {
    item.change({ state: 'reconnecting' });
    return requireReadable();
  });
  item.change({ state: 'uploaded', sent: file.size });
}

/** Sends items that stand or fall together. Each is told of its changes. */
export async function send(items, inbox, inTransaction, signal) {
  const bookmark = JSON.stringify([inbox, inTransaction, items.map(({ file }) => [file.name, file.size, file.lastModified])]);
  const key = localStorage[bookmark] ??= 'console-' + crypto.getRandomValues(new Uint32Array(4)).join('-');
  let transaction, current;
  try {
    transaction = inTransaction && (await persist(() => post('v1/transactions', { xid: key }), signal)).id;
    for (const [index, item] of items.entries()) {
      current = item;
      await sendOne(item, inbox, { 'Idempotency-Key': `${key}/${index}`, ...transaction && { 'Cloakroom-Transaction': transaction } }, signal);
    }
    signal.throwIfAborted();
    // Once it has been asked for, only its answer tells how it went.
    if (transaction) await persist(() => post(`v1/transactions/${transaction}/commit`), new AbortController().signal);
    items.forEach(item => item.change({ state: 'pending' }));
  } catch (error) {
    if (error.status === 401) return location.reload();
    const wasSent = await undo(transaction, current?.id).catch(() => undefined);
    if (wasSent === undefined) {
      // Its key stays.
      const doubt = 'The node did not say whether it has this. Send the same again: it will not be doubled.';
      return items.forEach(item => item.change({ state: 'unknown', error: doubt }));
    } else if (wasSent) {
      items.forEach(item => item.change({ state: 'pending' }));
    } else {
      const cause = item => item === current || !current ? error.message : 'Another file failed, so none was sent.';
      items.forEach(item => item.change(signal.aborted ? { state: 'cancelled' } : { state: 'failed', error: cause(item) }));
    }
  }
  localStorage.removeItem(bookmark);
}

/** Resolves to whether it came too late, and the uploads are messages. Rejects if that cannot be learnt. */
async function undo(transaction, upload) {
  if (transaction) return post(`v1/transactions/${transaction}/rollback`).then(() => false, error => error.code === 'wrong-state' || Promise.reject(error));
  if (!upload) return false;
  await request('DELETE', `v1/uploads/${upload}`, TUS).catch(error => error.status === 404 || Promise.reject(error));
  return isMessage(upload);
}
