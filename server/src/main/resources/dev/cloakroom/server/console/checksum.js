// Computes a file's CRC32C, to check that the bytes which the node already has came from this same file.

const BLOCK_BYTES = 4 << 20;

const TABLE = Int32Array.from({ length: 256 }, (_, entry) => {
  for (let bit = 0; bit < 8; bit++) entry = entry & 1 ? 0x82f63b78 ^ (entry >>> 1) : entry >>> 1;
  return entry;
});

function update(crc, bytes) {
  for (let index = 0; index < bytes.length; index++) crc = TABLE[(crc ^ bytes[index]) & 0xff] ^ (crc >>> 8);
  return crc;
}

/** Resolves to eight hexadecimal digits, as the node writes them. */
export async function crc32c(blob, signal) {
  let crc = -1;
  for (let start = 0; start < blob.size; start += BLOCK_BYTES) {
    signal.throwIfAborted();
    crc = update(crc, new Uint8Array(await blob.slice(start, start + BLOCK_BYTES).arrayBuffer()));
  }
  return (~crc >>> 0).toString(16).padStart(8, '0');
}
