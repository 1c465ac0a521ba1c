// Describes what deliveries wait for.
import { html } from './preact.js';
import { formatDateTime, formatNumber } from './format.js';
import { Badge, Time } from './parts.js';

const REASONS = {
  rate: 'the rate limit',
  window: 'the window to open',
  order: 'an earlier message',
  outlet: 'the destination to come back',
  pause: 'the outlet to be resumed',
};

export const describeWait = reason => REASONS[reason] ?? reason;

/** Continues a sentence about a wait with its end, if that is known. */
export const WaitEnd = ({ reason, until }) => until && (reason === 'window'
  ? html`, at ${formatDateTime(until)}`
  : html`, ${reason === 'outlet' ? 'next probe' : 'next delivery'} <${Time} at=${until} />`);

const SHORT_REASONS = { rate: 'rate limit', window: 'window closed', order: 'in order', outlet: 'outlet down', pause: 'paused' };

/** A badge for each reason that holds back some of a backlog. */
export const WaitBadges = ({ waiting }) => Object.entries(waiting).map(([reason, count]) => html`
  <${Badge} word=${reason === 'outlet' ? 'error' : reason === 'pause' && 'paused'}>${formatNumber(count)} waiting: ${SHORT_REASONS[reason] ?? reason}<//>`);
