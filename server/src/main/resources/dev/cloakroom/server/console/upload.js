// Uploads files with tus, and resumes a saved send where it stopped.
import { get, ifMissing, isMessage, CSRF_HEADER, post, ApiError, request, sleep } from './api.js';
import { crc32c } from './checksum.js';
import { create, fileId, forget, load, sendName, save } from './saved.js';

const TUS = { 'Tus-Resumable': '1.0.0' };
const IDLE_MILLIS = 60_000;

const base64 = text => btoa(String.fromCharCode(...new TextEncoder().encode(text)));

const isTransient = error => error instanceof ApiError
  && ([0, 423, 502, 503, 504].includes(error.status) || ['wrong-offset', 'key-in-use'].includes(error.code));

/** Retries a step for as long as it fails with a transient error. */
async function withRetries(step, signal, onRetry) {
  for (let millis = 500; ; millis = Math.min(2 * millis, 5000)) {
    signal.throwIfAborted();
    try {
      return await step();
    } catch (error) {
      if (!isTransient(error)) throw error;
      await onRetry?.();
      await sleep(millis);
    }
  }
}

/** Uses XMLHttpRequest, because fetch does not report upload progress. */
const append = (id, bytes, offset, signal, onProgress) => new Promise((resolve, reject) => {
  const xhr = new XMLHttpRequest();
  const abort = () => xhr.abort();
  let idleTimer = setTimeout(abort, IDLE_MILLIS);
  xhr.open('PATCH', `v1/uploads/${id}`);
  Object.entries({ ...CSRF_HEADER, ...TUS, 'Upload-Offset': offset, 'Content-Type': 'application/offset+octet-stream' })
    .forEach(header => xhr.setRequestHeader(...header));
  xhr.upload.onprogress = ({ loaded }) => {
    clearTimeout(idleTimer);
    idleTimer = setTimeout(abort, IDLE_MILLIS);
    onProgress(offset + loaded);
  };
  xhr.onloadend = () => {
    clearTimeout(idleTimer);
    signal.removeEventListener('abort', abort);
    if (xhr.status === 204) resolve();
    else reject(new ApiError(xhr.status, xhr.responseText));
  };
  signal.addEventListener('abort', abort);
  xhr.send(bytes);
});

/** Resolves to the upload's progress on the node, or to undefined if the node does not have the upload. */
async function progress(id) {
  const response = await request('HEAD', `v1/uploads/${id}`, TUS).catch(ifMissing);
  return response && {
    offset: Number(response.headers.get('Upload-Offset')),
    checksum: response.headers.get('Cloakroom-Crc32c'),
    isFinished: !response.headers.has('Upload-Expires'),
  };
}

/** Checks the file separately, because the browser reports an unreadable file as a network error. */
const requireReadable = file => file.slice(0, 1).arrayBuffer().catch(() => {
  throw new Error('The file cannot be read. It is a folder, or it has been changed or removed.');
});

/** Returns the saved entry of each item. The files may have been chosen in a different order. */
function entriesOf(items, saved) {
  const rest = [...saved.files];
  return items.map(item => rest.splice(rest.findIndex(entry => entry.id === fileId(item.file)), 1)[0]);
}

/** Resolves to the saved send of these items. Creates a new one if there is none, or the node has different bytes. */
async function findSend(items, target, signal) {
  const files = items.map(item => item.file);
  const saved = load(sendName(target, files));
  if (!saved) return create(target, files);
  for (const [index, { upload }] of entriesOf(items, saved).entries()) {
    items[index].change({ state: 'checking' });
    const known = upload && await withRetries(() => progress(upload), signal, () => items[index].change({ state: 'reconnecting' }));
    if (known && known.checksum !== await crc32c(files[index].slice(0, known.offset), signal)) {
      await withRetries(() => cancelSend(saved), signal);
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
    // The key finds the upload again if the response to its creation was lost.
    const response = await request('POST', `v1/inboxes/${inbox}`, {
      ...TUS,
      ...saved.transaction && { 'Cloakroom-Transaction': saved.transaction },
      'Idempotency-Key': `${saved.key}/${saved.files.indexOf(entry)}`,
      'Cloakroom-Resume': 'true',
      'Upload-Length': file.size,
      'Upload-Metadata': `filename ${base64(file.name)},filetype ${base64(file.type)}`,
    });
    wasComplete = false;
    entry.upload = response.headers.get('Location').split('/').pop();
    save(saved);
    return { offset: Number(response.headers.get('Upload-Offset')), isFinished: !response.headers.has('Upload-Expires') };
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
  await withRetries(attempt, signal, () => {
    item.change({ state: 'reconnecting' });
    return requireReadable(file);
  });
  item.change({ state: 'uploaded', sent: file.size });
  return wasComplete;
}

/**
 * Sends items that succeed or fail together, and reports progress to each item. Resolves to whether they became
 * messages. If so, the send stays saved until the caller forgets it.
 */
export async function send(items, target, signal) {
  const saved = await findSend(items, target, signal);
  const entries = entriesOf(items, saved);
  let current;
  try {
    const transaction = target.isTogether && await withRetries(() => openTransaction(saved), signal);
    let isRepeat = !transaction || transaction.state === 'committed';
    for (const [index, item] of items.entries()) {
      current = item;
      isRepeat = await sendOne(item, entries[index], saved, target.inbox, signal) && isRepeat;
    }
    current = undefined;
    signal.throwIfAborted();
    // The commit cannot be cancelled: once it is requested, only its response tells the outcome.
    if (transaction) await withRetries(() => post(`v1/transactions/${transaction.id}/commit`), new AbortController().signal);
    items.forEach(item => item.change({ state: 'pending', isRepeat }));
    return true;
  } catch (error) {
    if (error.status === 401) throw error;
    const wasSent = await cancelSend(saved).catch(() => undefined);
    if (wasSent === undefined) {
      const explanation = 'It is not known whether the node received this file. Send it again: it will not be delivered twice.';
      items.forEach(item => item.change({ state: 'unknown', error: explanation }));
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

/** Cancels a send. Resolves to true if its files are already messages, and rejects if that is not known. */
export async function cancelSend({ transaction, isTogether, files: [{ upload }] }) {
  if (isTogether) {
    return Boolean(transaction) && post(`v1/transactions/${transaction}/rollback`).catch(ifMissing)
      .then(() => false, error => error.code === 'wrong-state' || Promise.reject(error));
  }
  if (!upload) return false;
  if (await isMessage(upload)) return true;
  await request('DELETE', `v1/uploads/${upload}`, TUS).catch(ifMissing);
  return isMessage(upload);
}
