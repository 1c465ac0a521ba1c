// What the browser remembers about each send, so that the same files, chosen again after a reload, continue it.
// A send is one file, or the files of one transaction. Its target is `{ token, inbox, isTogether }`.

const PREFIX = 'cloakroom-send ';

/** A file's checksum is compared as well, before an upload is continued. */
export const fileId = file => JSON.stringify([file.name, file.size, file.lastModified]);

const storageKey = ({ token, inbox, isTogether }, fileIds) => PREFIX + JSON.stringify([location.pathname, token, inbox, isTogether, [...fileIds].sort()]);

/** The name under which the send of these files is saved. */
export const nameOf = (target, files) => storageKey(target, files.map(fileId));

export const load = name => JSON.parse(localStorage.getItem(name));

export const save = saved => localStorage.setItem(saved.name, JSON.stringify(saved));

export const forget = name => localStorage.removeItem(name);

/** Each of its files gets an `upload` once the node has given it an id, and the send may get a `transaction`. */
export function create(target, files) {
  const saved = {
    name: nameOf(target, files),
    key: 'console-' + crypto.getRandomValues(new Uint32Array(4)).join('-'),
    isTogether: target.isTogether,
    files: files.map(file => ({ id: fileId(file), name: file.name })),
  };
  save(saved);
  return saved;
}

/** All that this token has saved for an inbox. */
export const savedSends = (token, inbox) => Object.keys(localStorage)
  .filter(name => name.startsWith(PREFIX))
  .map(load)
  .filter(({ name, isTogether, files }) => name === storageKey({ token, inbox, isTogether }, files.map(file => file.id)));
