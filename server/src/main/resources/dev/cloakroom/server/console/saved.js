// Saves each send in the browser, so that it resumes when the user chooses the same files again after a reload. A send
// is one file, or the files of one transaction. Its target is `{ token, inbox, isTogether }`.

const PREFIX = 'cloakroom-send ';

/** Identifies a file. Its checksum is compared as well before an upload is resumed. */
export const fileId = file => JSON.stringify([file.name, file.size, file.lastModified]);

const storageKey = ({ token, inbox, isTogether }, fileIds) => PREFIX + JSON.stringify([location.pathname, token, inbox, isTogether, [...fileIds].sort()]);

/** The name under which the send of these files is saved. */
export const sendName = (target, files) => storageKey(target, files.map(fileId));

export const load = name => JSON.parse(localStorage.getItem(name));

export const save = saved => localStorage.setItem(saved.name, JSON.stringify(saved));

export const forget = name => localStorage.removeItem(name);

/** Saves a new send. Each file gets an `upload` when the node assigns an id, and the send may get a `transaction`. */
export function create(target, files) {
  const saved = {
    name: sendName(target, files),
    key: 'console-' + crypto.getRandomValues(new Uint32Array(4)).join('-'),
    isTogether: target.isTogether,
    files: files.map(file => ({ id: fileId(file), name: file.name })),
  };
  save(saved);
  return saved;
}

/** Returns all sends that this token has saved for an inbox. */
export const savedSends = (token, inbox) => Object.keys(localStorage)
  .filter(name => name.startsWith(PREFIX))
  .map(load)
  .filter(({ name, isTogether, files }) => name === storageKey({ token, inbox, isTogether }, files.map(file => file.id)));
