// Sorts a column's values into a few coloured classes with round ends. One scale holds for the whole run.
// Every ramp changes steadily in lightness, and failures are red against blue, so all can be read without
// telling red from green.
'use strict';

const NO_VALUE = {label: 'No value', colour: '#b4bcc6'};
const PLAIN_RAMP = ['#e6c619', '#7fc654', '#2fae82', '#23868e', '#385a8c', '#440f63'];   // light to dark
const HARM_RAMP = ['#9cc0d8', '#f3c13f', '#f08a2e', '#d8432e', '#97174f', '#40094f'];    // harmless to worst
const PASS_RAMP = ['#93d2bd', '#4db6c9', '#2a8cc2', '#245caa', '#1b2a70'];               // away from the limit
const FAIL_RAMP = ['#f0502a', '#960b14'];                                                // likewise
const CHANGE_RAMP = ['#b2182b', '#f0935f', '#c9ced4', '#62aad4', '#1b4f9c'];
const BLAME_RAMP = ['#d678d0', '#a333b5', '#4f0d7a'];                                    // links that cause failures
const NEAR_COLOUR = '#edc240';
const CATEGORY_COLOURS = ['#0072b2', '#e69f00', '#009e73', '#cc79a7', '#56b4e9', '#d55e00', '#222222', '#c9bd22'];
const NAMED_COLOURS = new Map([
  ['fail', '#d7301f'], ['closed', '#d7301f'], ['pass', '#3b8bc2'], ['open', '#8fb4cf'], ['active', '#e69f00'],
]);

function pickColours(ramp, count) {
  return Array.from({length: count}, (_, i) => ramp[count > 1 ? Math.round(i * (ramp.length - 1) / (count - 1)) : 0]);
}

// 1, 2 or 5 times a power of ten, and not below `step`.
function roundStep(step) {
  const power = 10 ** Math.floor(Math.log10(step));
  return power * [1, 2, 5, 10].find(factor => factor * power >= step * (1 - 1e-9));
}

// At most count - 1 round numbers that part the sorted sizes: evenly, or by factors when most of them are small.
function chooseBreaks(sizes, count) {
  if (sizes.length === 0) return [];
  const at = (values, share) => values[Math.round(share * (values.length - 1))];
  const least = sizes[0], most = sizes.at(-1);
  if (most - least <= 1e-6 * Math.max(Math.abs(least), Math.abs(most))) return [];
  let low = at(sizes, 0.02), high = at(sizes, 0.98);
  if (high - low <= 1e-6 * (most - least)) [low, high] = [least, most];
  const breaks = [];
  if (low >= -0.05 * high && at(sizes, 0.5) < high / 8) {
    const positive = sizes.filter(size => size > high * 1e-4);
    const first = Math.max(at(positive, 0.2), high / 3000), ratio = Math.max(high / first, 10);
    for (let i = 0; i < count - 1; i++) breaks.push(roundStep(0.6 * high * ratio ** (i / (count - 2 || 1) - 1)));
  } else {
    const inside = step => Math.ceil(high / step) - Math.floor(low / step) - 1;
    let step = roundStep((high - low) / (count + 1));
    while (inside(step) > count - 1) step = roundStep(step * 1.5);
    for (let i = 1; i <= inside(step); i++) breaks.push((Math.floor(low / step) + i) * step);
  }
  return [...new Set(breaks.map(value => Number(value.toPrecision(10))))].filter(end => end > least && end < most);
}

function categoryClasses(column) {
  return column.categories.map((label, i) => {
    const colour = NAMED_COLOURS.get(label) ?? CATEGORY_COLOURS[i % CATEGORY_COLOURS.length];
    const fails = label === 'fail';
    return {label, colour, fails, rank: fails || label === 'closed' ? column.categories.length : i};
  });
}

// Breaks in rising order, and the colour and rank of each class between them. Higher ranks are drawn on top.
function rangeClasses(column) {
  const sizes = column.sample(), {limit, worse} = column;
  const fromWorseEnd = list => worse === 'low' ? list : list.reverse();
  let breaks, looks;
  if (limit !== null && worse) {
    const isWorse = (size, bound) => worse === 'low' ? size < bound : size > bound;
    // The second red is for what misses the limit by a factor of two, and yellow for what passes it by little.
    const [far, near] = worse === 'low' ? [limit / 2, limit * 1.5] : [limit * 2, limit * 0.75];
    const failing = limit > 0 && sizes.some(size => isWorse(size, far)) ? [far] : [];
    const nearing = limit > 0 ? [near] : [];
    const clear = sizes.filter(size => !isWorse(size, near));
    const passing = clear.length > 4 ? chooseBreaks(clear, Math.min(PASS_RAMP.length, clear.length >> 1)) : [];
    breaks = [...failing, limit, ...nearing, ...passing].sort((a, b) => a - b);
    looks = [...pickColours(FAIL_RAMP, failing.length + 1).reverse().map(colour => ({colour, fails: true})),
             ...nearing.map(() => ({colour: NEAR_COLOUR})),
             ...pickColours(PASS_RAMP, passing.length + 1).map(colour => ({colour}))];
  } else {
    // More of a harm is red, but the lowest of a good may be good enough, and is only dark.
    const ramp = column.isBlame ? BLAME_RAMP : worse === 'high' ? HARM_RAMP : PLAIN_RAMP;
    breaks = chooseBreaks(sizes, ramp.length);
    looks = pickColours(ramp, breaks.length + 1).reverse().map(colour => ({colour}));
  }
  const classes = fromWorseEnd(looks.map((look, i) => ({...look, rank: looks.length - i})));
  classes.forEach((entry, i) => entry.label = rangeLabel(breaks[i - 1], breaks[i], worse === 'high', sizes));
  if (worse === 'high' && limit === null)
    classes.forEach((entry, i) => entry.emphasis = column.isBlame ? 1 : i / Math.max(breaks.length, 1));
  return {breaks, classes};
}

// A change between two runs: grey for next to none, red for a fall and blue for a rise, with the largest on top.
function changeClasses(column) {
  const sizes = column.sample(), largest = sizes.reduce((most, size) => Math.max(most, Math.abs(size)), 0.01);
  const [small, large] = [roundStep(largest / 30), roundStep(largest / 4)], breaks = [-large, -small, small, large];
  const classes = CHANGE_RAMP.map((colour, i) =>
    ({colour, rank: Math.abs(i - 2), label: rangeLabel(breaks[i - 1], breaks[i], false, sizes)}));
  return {breaks, classes};
}

function rangeLabel(low, high, includesHigh, sizes) {
  if (low === undefined && high === undefined) return sizes.length ? shortText(sizes[sizes.length >> 1]) : 'Any';
  if (low === undefined) return `${includesHigh ? '≤' : '<'} ${shortText(high)}`;
  if (high === undefined) return `${includesHigh ? '>' : '≥'} ${shortText(low)}`;
  return `${shortText(low)} to ${shortText(high)}`;
}

class Scale {
  constructor(column) {
    this.column = column;
    const isChange = /^(pressure|flow)_change(:|$)/.test(column.name) && column.limit === null;
    if (column.categories) this.classes = categoryClasses(column);
    else Object.assign(this, isChange ? changeClasses(column) : rangeClasses(column));
    // No range of values holds the failures when each row has a limit of its own.
    if (column.verdicts?.hasOwnLimits)
      this.classes.push({label: 'Fails its own limit', colour: NAMED_COLOURS.get('fail'), fails: true, rank: Infinity});
    if (column.cutOffAt) this.classes.push({label: 'Cut off', colour: '#222222', fails: true, rank: Infinity});
  }

  // The place in `classes`, or -1. A value on a break goes to the better side.
  classOf(index, time) {
    const size = this.column.size(index, time), {breaks} = this, {verdicts} = this.column;
    if (verdicts?.hasOwnLimits && verdicts.failing.has(index)) return this.classes.length - 1;
    if (this.column.cutOffAt && size === -Infinity) return this.classes.length - 1;
    if (Number.isNaN(size) || !this.column.applies(index)) return -1;
    if (!breaks) return size in this.classes ? size : -1;
    let place = 0;
    while (place < breaks.length && (this.column.worse === 'high' ? size > breaks[place] : size >= breaks[place]))
      place++;
    return place;
  }

  colourOf(index, time) {
    return (this.classes[this.classOf(index, time)] ?? NO_VALUE).colour;
  }

  // Every class, after the one for no value, with its members at this time.
  layers(time) {
    const layers = [{...NO_VALUE, rank: -1}, ...this.classes].map(entry => ({...entry, members: []}));
    for (let index = 0; index < this.column.group.ids.length; index++)
      layers[this.classOf(index, time) + 1].members.push(index);
    return layers;
  }
}
