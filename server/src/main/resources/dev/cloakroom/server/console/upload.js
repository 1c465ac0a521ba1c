// Sends files by tus, and continues a saved send where it stopped.
import { get, ifMissing, isMessage, OWN_REQUEST, post, Problem, request, sleep } from './api.js';
import { crc32c } from './checksum.js';
import { create, fileId, forget, load, nameOf, save } from './saved.js';

const TUS = { 'Tus-Resumable': '1.0.0' };
const IDLE_MILLIS = 60_000;

const base64 = text => btoa(String.fromCharCode(...new TextEncoder().encode(text)));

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
      await sleep(millis);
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

/** Resolves to what the node has of an upload, or to undefined if it has none. */
async function progress(id) {
  const answer = await request('HEAD', `v1/uploads/${id}`, TUS).catch(ifMissing);
  return answer && {
    offset: Number(answer.headers.get('Upload-Offset')),
    checksum: answer.headers.get('Cloakroom-Crc32c'),
    isFinished: !answer.headers.has('Upload-Expires'),
  };
}

/** To the browser, a file that cannot be read is a network error. */
const requireReadable = file => file.slice(0, 1).arrayBuffer().catch(() => {
  throw new Error('It is a folder, or has been changed or removed.');
});

/** The saved entry of each item. They may have been chosen in another order. */
function entriesOf(items, saved) {
  const rest = [...saved.files];
  return items.map(item => rest.splice(rest.findIndex(entry => entry.id === fileId(item.file)), 1)[0]);
}

/** Resolves to the saved send of these items, or to a new one if there is none or the node has other bytes for it. */
async function findSend(items, target, signal) {
  const files = items.map(item => item.file);
  const saved = load(nameOf(target, files));
  if (!saved) return create(target, files);
  for (const [index, { upload }] of entriesOf(items, saved).entries()) {
    items[index].change({ state: 'checking' });
    const known = upload && await persist(() => progress(upload), signal, () => items[index].change({ state: 'reconnecting' }));
    if (known && known.checksum !== await crc32c(files[index].slice(0, known.offset), signal)) {
      await persist(() => undo(saved), signal);
      return create(target, files);
    }
    items[index].change({ state: 'waiting', sent: known?.offset ?? 0 });
  }
  return saved;
}

/** Resolves to the send's transaction, which may be committed already. */
async function openTransaction(saved) {
  const earlier = saved.transaction && await get(`v1/transactions/${saved.transaction}`).catch(ifMissing);
  const transaction = earlier && earlier.state !== 'rolled-back' ? earlier : await post('v1/transactions', { xid: saved.key });
  saved.transaction = transaction.id;
  save(saved);
  return transaction;
}

/** Resolves to whether the node had the whole file before this call. */
async function sendOne(item, entry, saved, inbox, signal) {
  const { file } = item;
  let wasComplete = true;
  async function createUpload() {
    // The key finds the upload again if the answer to its creation was lost.
    const answer = await request('POST', `v1/inboxes/${inbox}`, {
      ...TUS,
      ...saved.transaction && { 'Cloakroom-Transaction': saved.transaction },
      'Idempotency-Key': `${saved.key}/${saved.files.indexOf(entry)}`,
      'Cloakroom-Resume': 'true',
      'Upload-Length': file.size,
      'Upload-Metadata': `filename ${base64(file.name)},filetype ${base64(file.type)}`,
    });
    wasComplete = false;
    entry.upload = answer.headers.get('Location').split('/').pop();
    save(saved);
    return { offset: Number(answer.headers.get('Upload-Offset')), isFinished: !answer.headers.has('Upload-Expires') };
  }
  async function attempt() {
    const { offset, isFinished } = (entry.upload && await progress(entry.upload)) ?? await createUpload();
    item.change({ id: entry.upload, sent: offset, state: 'uploading' });
    signal.throwIfAborted();
    if (isFinished) return;
    wasComplete = false;
    await append(entry.upload, file.slice(offset), offset, signal, sent => item.change({ sent }));
  }
  await requireReadable(file);
  await persist(attempt, signal, () => {
    item.change({ state: 'reconnecting' });
    return requireReadable(file);
  });
  item.change({ state: 'uploaded', sent: file.size });
  return wasComplete;
}

/**
 * Sends items that succeed or fail together, and tells each of its changes. Resolves to whether they are messages.
 * The send then stays saved until the caller forgets it.
 */
export async function send(items, target, signal) {
  const saved = await findSend(items, target, signal);
  const entries = entriesOf(items, saved);
  let current;
  try {
    const transaction = target.isTogether && await persist(() => openTransaction(saved), signal);
    let isRepeat = !transaction || transaction.state === 'committed';
    for (const [index, item] of items.entries()) {
      current = item;
      isRepeat = await sendOne(item, entries[index], saved, target.inbox, signal) && isRepeat;
    }
    current = undefined;
    signal.throwIfAborted();
    // Once the commit has been requested, only its answer tells how it went.
    if (transaction) await persist(() => post(`v1/transactions/${transaction.id}/commit`), new AbortController().signal);
    items.forEach(item => item.change({ state: 'pending', isRepeat }));
    return true;
  } catch (error) {
    if (error.status === 401) throw error;
    const wasSent = await undo(saved).catch(() => undefined);
    if (wasSent === undefined) {
      const doubt = 'The node did not say whether it has this. Send it again: it will not be delivered twice.';
      items.forEach(item => item.change({ state: 'unknown', error: doubt }));
    } else if (wasSent) {
      items.forEach((item, index) => item.change({ state: 'pending', id: entries[index].upload }));
    } else {
      forget(saved.name);
      const cause = item => item === current || !current ? error.message : 'Another file failed, so none was sent.';
      items.forEach(item => item.change(signal.aborted ? { state: 'cancelled' } : { state: 'failed', error: cause(item) }));
    }
    return wasSent === true;
  }
}

/** Gives a send up. Resolves to true if it is too late, and its files are messages. Rejects if that is not known. */
export async function undo({ transaction, isTogether, files: [{ upload }] }) {
  if (isTogether) {
    return Boolean(transaction) && post(`v1/transactions/${transaction}/rollback`).catch(ifMissing)
      .then(() => false, error => error.code === 'wrong-state' || Promise.reject(error));
  }
  if (!upload) return false;
  if (await isMessage(upload)) return true;
  await request('DELETE', `v1/uploads/${upload}`, TUS).catch(ifMissing);
  return isMessage(upload);
}
