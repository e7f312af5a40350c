// A small line chart in SVG.
'use strict';

const PLOT = {width: 340, height: 132, left: 50, right: 320, top: 8, bottom: 102};

function shape(tag, attributes, ...children) {
  const element = document.createElementNS('http://www.w3.org/2000/svg', tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

function ticksBetween(low, high, step) {
  const ticks = [];
  for (let i = Math.ceil(low / step - 1e-9); i <= high / step + 1e-9; i++) ticks.push(i * step);
  return ticks;
}

// Each axis has place(value), and ticks as [value, text].
function horizontalAxis({x, isTime}) {
  const low = x[0], span = x.at(-1) - low || 1;
  const clockSteps = [1 / 60, 5 / 60, 0.25, 0.5, 1, 2, 3, 6, 12, 24, 48].map(hours => Math.round(hours * 3600));
  const step = isTime ? clockSteps.find(each => each >= span / 5) ?? 86400 * roundStep(span / 5 / 86400) :
                        Math.max(roundStep(span / (span > 2000 ? 6 : 8)), 1);
  return {
    place: value => PLOT.left + (value - low) / span * (PLOT.right - PLOT.left),
    ticks: ticksBetween(low, x.at(-1), step).map(value => [value, isTime ? clockText(value) : shortText(value)]),
  };
}

function verticalAxis({y, ground = [], marks = [], limit, isLog, isCount, isFromZero, categories}) {
  const stretch = isLog ? Math.log10 : value => value;
  const known = [...y, ...ground, ...marks.map(([value]) => value), limit ?? NaN, isCount || isFromZero ? 0 : NaN]
    .map(stretch).filter(Number.isFinite);
  let low = known.reduce((a, b) => Math.min(a, b), known[0] ?? 0), high = known.reduce((a, b) => Math.max(a, b), low);
  if (categories) [low, high] = [0, Math.max(categories.length - 1, 1)];
  const least = Math.max(Math.abs(low), Math.abs(high)) * 1e-3 || 1;
  if (high - low < least) [low, high] = [low - least / 2, high + least / 2];
  const step = Math.max(roundStep((high - low) / 4), isLog || isCount || categories ? 1 : 0);
  [low, high] = [Math.floor(low / step) * step, Math.ceil(high / step) * step];
  const tick = at => isLog ? [10 ** at, `1e${at}`] : [at, categories ? categories[at] ?? '' : shortText(at)];
  return {
    place: value => PLOT.bottom - (stretch(value) - low) / (high - low) * (PLOT.bottom - PLOT.top),
    ticks: ticksBetween(low, high, step).map(tick),
  };
}

// A missing value leaves a gap.
function tracePath({x, y, isStepped}, across, up) {
  let path = '', isDown = false;
  y.forEach((value, i) => {
    const [u, v] = [across.place(x[i]), up.place(value)].map(place => Math.round(place * 10) / 10);
    if (Number.isFinite(v)) path += !isDown ? `M${u} ${v}h0` : isStepped ? `H${u}V${v}` : `L${u} ${v}`;
    isDown = Number.isFinite(v);
  });
  return path;
}

// The plot has title, x, y and xLabel, and may have isTime, isLog, isCount, isFromZero, isStepped, categories,
// limit with limitLabel, marks as [value, text], ground (a value for each x), cursor (a place in x), and onPick(place).
function drawChart(plot) {
  const across = horizontalAxis(plot), up = verticalAxis(plot), {left, right, top, bottom} = PLOT;
  const svg = shape('svg', {viewBox: `0 0 ${PLOT.width} ${PLOT.height}`, role: 'img', 'aria-label': plot.title});
  const level = (value, look) => shape('path', {d: `M${left} ${up.place(value)}H${right}`, ...look});
  const label = (x, y, anchor, text) => shape('text', {x, y, 'text-anchor': anchor}, text);
  for (const [value, text] of up.ticks)
    svg.append(level(value, {stroke: '#dfe4ea'}), label(left - 5, up.place(value) + 3, 'end', text));
  for (const [value, text] of across.ticks) svg.append(label(across.place(value), bottom + 13, 'middle', text));
  svg.append(label((left + right) / 2, bottom + 26, 'middle', plot.xLabel));
  if (Number.isFinite(up.place(plot.limit ?? NaN))) {
    svg.append(level(plot.limit, {stroke: '#b3200e', 'stroke-dasharray': '4 3'}),
               label(left + 3, Math.max(up.place(plot.limit) - 3, top), 'start', plot.limitLabel));
  }
  for (const [value, text] of plot.marks ?? []) {
    svg.append(level(value, {stroke: '#5b6876', 'stroke-dasharray': '4 3'}),
               label(left + 3, Math.max(up.place(value) - 3, top - 1), 'start', text));
  }
  if (plot.ground) {
    const outline = tracePath({x: plot.x, y: plot.ground}, across, up);
    svg.append(shape('path', {class: 'ground', d: `${outline}V${bottom}H${left}Z`, fill: '#c9b28c99', stroke: '#8a7048'}));
  }
  svg.append(shape('path', {class: 'trace', d: tracePath(plot, across, up), fill: 'none', stroke: '#1f5fa8',
                            'stroke-width': plot.y.length > 1 ? 1.6 : 6, 'stroke-linecap': 'round',
                            'stroke-linejoin': 'round'}));
  if (plot.cursor !== undefined)
    svg.append(shape('path', {d: `M${across.place(plot.x[plot.cursor])} ${top}V${bottom}`, stroke: SELECTION}));
  svg.onclick = event => {
    const frame = svg.getBoundingClientRect(), at = (event.clientX - frame.left) / frame.width * PLOT.width;
    const gap = place => Math.abs(across.place(plot.x[place]) - at);
    plot.onPick?.([...plot.x.keys()].reduce((best, place) => gap(place) < gap(best) ? place : best));
  };
  return make('figure', {}, make('figcaption', {}, plot.title), svg);
}
