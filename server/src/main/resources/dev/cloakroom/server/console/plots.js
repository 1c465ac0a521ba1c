// The charts of incoming and outgoing traffic.
import { html } from './preact.js';
import { formatTime, formatNumber, formatSize, sum } from './format.js';

const minute = point => formatTime(point.time).slice(0, 5);

/** Returns the top of the axis: an even, round number of its unit, so that half of it is round too. */
function axisMax(max, base) {
  const unit = base ** Math.floor(Math.log(Math.max(max, 1)) / Math.log(base));
  return unit * [2, 4, 6, 10, 20, 40, 60, 100, 200, 400, 600, base].find(step => step * unit >= max);
}

function Plot({ title, points, of, words, base }) {
  const top = axisMax(Math.max(...points.flatMap(point => [point.in[of], point.out[of]])), base);
  const bar = (point, direction, x) => {
    const height = point[direction][of] && Math.max(point[direction][of] / top, .012);
    return html`<rect class="paint-${direction}" x=${x} width=".4" y=${1 - height} height=${height} />`;
  };
  const total = direction => words(sum(points, point => point[direction][of]));
  return html`
    <figure class="plot card pad">
      <figcaption class="row apart">
        <h3>${title}</h3>
        <span class="row soft">${['in', 'out'].map(direction => html`<span><i class="dot paint-${direction}" />${total(direction)} ${direction}</span>`)}</span>
      </figcaption>
      <div class="axis up" aria-hidden="true">${[top, top / 2, 0].map(value => html`<span>${words(value)}</span>`)}</div>
      <svg viewBox="0 0 ${points.length} 1" preserveAspectRatio="none" role="img" aria-label="${title}: ${total('in')} in, ${total('out')} out">
        ${[0, .5, 1].map(y => html`<line x2=${points.length} y1=${y} y2=${y} />`)}
        ${points.map((point, x) => html`
          <g>
            <title>${`${minute(point)}: ${words(point.in[of])} in, ${words(point.out[of])} out`}</title>
            <rect x=${x} width="1" height="1" />${bar(point, 'in', x + .1)}${bar(point, 'out', x + .5)}
          </g>`)}
      </svg>
      <div class="axis along" aria-hidden="true">
        <span>${minute(points[0])}</span><span>${minute(points[points.length / 2])}</span><span>now</span>
      </div>
    </figure>`;
}

/** Shows its children instead of the charts if there was no traffic. */
export function Plots({ points, isDay, children }) {
  const interval = points.length === 60 ? 'per minute' : 'per half hour';
  return html`
    <section>
      <div class="row apart">
        <h2>Traffic</h2>
        <div class="switch">
          <a href="#/overview" aria-current=${isDay ? undefined : 'true'}>Last hour</a>
          <a href="#/overview?last=day" aria-current=${isDay ? 'true' : undefined}>Last day</a>
        </div>
      </div>
      ${points.some(point => point.in.messages + point.out.messages > 0) ? html`
        <div class="plots">
          <${Plot} title="Bytes ${interval}" points=${points} of="bytes" words=${formatSize} base=${1024} />
          <${Plot} title="Messages ${interval}" points=${points} of="messages" words=${formatNumber} base=${1000} />
        </div>` : children}
    </section>`;
}
