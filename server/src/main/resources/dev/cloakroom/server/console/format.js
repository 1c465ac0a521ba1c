// Numbers and times as people read them.

const UNITS = ['B', 'KiB', 'MiB', 'GiB', 'TiB', 'PiB'];

export const number = count => count.toLocaleString('en');

export const counted = (count, one, many = one + 's') => `${number(count)} ${count === 1 ? one : many}`;

export const deliveries = count => counted(count, 'delivery', 'deliveries');

export const sum = (items, amount) => items.reduce((total, item) => total + amount(item), 0);

export function size(bytes) {
  const unit = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), UNITS.length - 1);
  const amount = bytes / 1024 ** unit;
  return `${Number(amount.toFixed(amount < 100 ? 1 : 0))}\u00a0${UNITS[unit]}`;
}

export function span(millis) {
  const [length, unit] = [[864e5, 'd'], [36e5, 'h'], [6e4, 'min'], [1e3, 's']].find(([length]) => millis >= length) ?? [1, 'ms'];
  const amount = millis / length;
  return `${Number(amount.toFixed(amount < 10 ? 1 : 0))}\u00a0${unit}`;
}

export function relative(time) {
  const millis = Date.now() - new Date(time);
  if (Math.abs(millis) < 1000) return 'just now';
  const rough = span(Math.abs(millis)).replace(/\.\d/, '');
  return millis > 0 ? `${rough} ago` : `in ${rough}`;
}

const two = number => String(number).padStart(2, '0');

/** In the browser's zone, as is the next. */
export function clock(time) {
  const date = new Date(time);
  return [date.getHours(), date.getMinutes(), date.getSeconds()].map(two).join(':');
}

export function moment(time) {
  const date = new Date(time);
  return `${date.getFullYear()}-${two(date.getMonth() + 1)}-${two(date.getDate())} ${clock(time)}`;
}
