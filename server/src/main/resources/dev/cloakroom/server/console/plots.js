// What has come in and gone out.
import { html } from './preact.js';
import { clock, number, size, sum } from './format.js';

const minute = point => clock(point.time).slice(0, 5);

/** An even round number of its unit, so that its half reads well too. */
function ceiling(most, base) {
  const unit = base ** Math.floor(Math.log(Math.max(most, 1)) / Math.log(base));
  return unit * [2, 4, 6, 10, 20, 40, 60, 100, 200, 400, 600, base].find(step => step * unit >= most);
}

function Plot({ title, points, of, words, base }) {
  const top = ceiling(Math.max(...points.flatMap(point => [point.in[of], point.out[of]])), base);
  const bar = (point, way, x) => {
    const height = point[way][of] && Math.max(point[way][of] / top, .012);
    return html`<rect class="paint-${way}" x=${x} width=".4" y=${1 - height} height=${height} />`;
  };
  const total = way => words(sum(points, point => point[way][of]));
  return html`
    <figure class="plot card pad">
      <figcaption class="row apart">
        <h3>${title}</h3>
        <span class="row soft">${['in', 'out'].map(way => html`<span><i class="dot paint-${way}" />${total(way)} ${way}</span>`)}</span>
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

/** Its children stand in when nothing has passed. */
export function Plots({ points, isDay, children }) {
  const each = points.length === 60 ? 'a minute' : 'in half an hour';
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
          <${Plot} title="Bytes ${each}" points=${points} of="bytes" words=${size} base=${1024} />
          <${Plot} title="Messages ${each}" points=${points} of="messages" words=${number} base=${1000} />
        </div>` : children}
    </section>`;
}
