// Formats numbers, sizes and times for display.

const UNITS = ['B', 'KiB', 'MiB', 'GiB', 'TiB', 'PiB'];

export const formatNumber = count => count.toLocaleString('en');

export const pluralize = (count, one, many = one + 's') => `${formatNumber(count)} ${count === 1 ? one : many}`;

export const formatDeliveries = count => pluralize(count, 'delivery', 'deliveries');

export const sum = (items, amount) => items.reduce((total, item) => total + amount(item), 0);

export function formatSize(bytes) {
  const unit = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), UNITS.length - 1);
  const amount = bytes / 1024 ** unit;
  return `${Number(amount.toFixed(amount < 100 ? 1 : 0))}\u00a0${UNITS[unit]}`;
}

export function formatDuration(millis) {
  const [length, unit] = [[864e5, 'd'], [36e5, 'h'], [6e4, 'min'], [1e3, 's']].find(([length]) => millis >= length) ?? [1, 'ms'];
  const amount = millis / length;
  return `${Number(amount.toFixed(amount < 10 ? 1 : 0))}\u00a0${unit}`;
}

export function formatRelativeTime(time) {
  const millis = Date.now() - new Date(time);
  if (Math.abs(millis) < 1000) return 'just now';
  const rough = formatDuration(Math.abs(millis)).replace(/\.\d/, '');
  return millis > 0 ? `${rough} ago` : `in ${rough}`;
}

const twoDigits = number => String(number).padStart(2, '0');

/** This function and the next use the browser's time zone. */
export function formatTime(time) {
  const date = new Date(time);
  return [date.getHours(), date.getMinutes(), date.getSeconds()].map(twoDigits).join(':');
}

export function formatDateTime(time) {
  const date = new Date(time);
  return `${date.getFullYear()}-${twoDigits(date.getMonth() + 1)}-${twoDigits(date.getDate())} ${formatTime(time)}`;
}
