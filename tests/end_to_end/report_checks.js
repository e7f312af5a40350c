// Run inside a report by test_map.c. Each check works the page through its controls, as a reader would.
'use strict';

// This file goes inside a script element, so what would end that is written with a backslash.

const failures = [];
addEventListener('error', event => failures.push(event.message));

function expect(what, actual, expected) {
  if (JSON.stringify(actual) !== JSON.stringify(expected))
    failures.push(`${what}: ${JSON.stringify(actual)}, not ${JSON.stringify(expected)}`);
}

const textsOf = selector => [...document.querySelectorAll(selector)].map(element => element.textContent);
const rowIds = () => textsOf('tr.row td:first-child');
const heading = start => [...document.querySelectorAll('#table-head th')].find(head => head.textContent.startsWith(start));
const cell = (id, start) =>
  document.querySelectorAll('tr.row')[rowIds().indexOf(id)].cells[heading(start).cellIndex].textContent;
const selected = () => document.querySelector('#details h2').lastChild.textContent;

function enter(element, value) {
  element.value = value;
  for (const type of ['input', 'change']) element.dispatchEvent(new Event(type));
}

function search(text) {
  enter(byId('search'), text);
  byId('search').dispatchEvent(new KeyboardEvent('keydown', {key: 'Enter'}));
}

function point(type, [x, y], more = {}) {
  const frame = byId('map').getBoundingClientRect(), Kind = type === 'wheel' ? WheelEvent : PointerEvent;
  byId('map').dispatchEvent(new Kind(type, {clientX: frame.left + x, clientY: frame.top + y, ...more}));
}

function placeOf(app, id) {
  app.view.draw();
  const {x, y} = app.view.painter.screen.nodes, node = app.report.nodes.indexOf.get(id);
  return [x[node], y[node]];
}

function colourAt(app, id) {
  const pixel = byId('map').getContext('2d').getImageData(...placeOf(app, id), 1, 1).data;
  return `rgb(${pixel.slice(0, 3).join(', ')})`;
}

const legendColour = label => [...document.querySelectorAll('#legend .entry')]
  .find(entry => entry.children[1]?.textContent === label).firstChild.style.background;
const isNear = (a, b, gap) => Math.hypot(a[0] - b[0], a[1] - b[1]) <= gap;

const customerCount = app => app.report.nodes.input('base_demand').values.filter(demand => demand > 0).length;

// What the button would hand to the browser. A Blob is read in real time, which the test's clock does not wait for.
function savedFile() {
  let text = '';
  window.Blob = class extends Blob {
    constructor(parts, options) {
      super(parts, options);
      text = parts.join('');
    }
  };
  HTMLAnchorElement.prototype.click = () => {};
  byId('save').click();
  return text;
}

const checks = {
  // The tank's level starts at 5 m and falls 0.458 m an hour; Mill lies 20 m below its floor.
  tank(app) {
    expect('legend', textsOf('#legend h3'), ['Pressure (m)']);
    expect('opens at the lowest pressure', byId('time-text').textContent, '2:00');
    expect('worst first', rowIds().slice(0, 2), ['=Farm', 'Mill']);
    expect('level at 2:00', cell('Tower', 'Pressure'), '4.08');
    enter(byId('time'), 1);
    expect('level at 1:00', cell('Tower', 'Pressure'), '4.54');
    heading('Pressure').click();
    expect('sorted the other way', rowIds().slice(0, 2), ['Mill', '=Farm']);
    expect('note', byId('map-note').textContent.endsWith('2 of 4.'), true);
    expect('plots', textsOf('#solver figcaption').length, 4);

    enter(document.querySelector('#legend input'), 22);
    expect('failing colour', colourAt(app, '=Farm'), legendColour('< 22'));
    expect('passing colour', colourAt(app, 'Mill'), legendColour('22 to 33'));
    enter(byId('filter'), 'Pressure below 22');
    expect('failing rows', rowIds(), ['=Farm']);
    expect('saved as text', savedFile().split('\r\n').map(line => line.split(',')[0]).slice(1), ["'=Farm", '']);

    const mill = placeOf(app, 'Mill');
    for (const type of ['pointerdown', 'pointerup']) point(type, mill);
    expect('clicked', selected(), 'Junction Mill');
    expect('points of its series', document.querySelector('#details .trace').getAttribute('d').split('L').length, 4);
    point('pointerdown', [10, 10]);
    for (const type of ['pointermove', 'pointerup']) point(type, [40, 30]);
    expect('panned', isNear(placeOf(app, 'Mill'), [mill[0] + 30, mill[1] + 20], 1), true);
    const [before, scale] = [placeOf(app, 'Mill'), app.view.camera.scale];
    point('wheel', before, {deltaY: -300});
    expect('zoomed about the pointer', [app.view.camera.scale / scale, isNear(placeOf(app, 'Mill'), before, 2)], [2, true]);

    search('lan');
    expect('found', selected(), 'Pipe Lane');
    expect('points of a link with two vertices', app.report.links.start[2] - app.report.links.start[1], 4);
    enter(byId('colour-links'), 'Flow (LPS)');
    expect('flow', cell('Lane', 'Flow'), '6.00');
  },

  chlorine(app) {
    expect('no water is the worst pressure', [rowIds()[0], cell('Beyond', 'Pressure')], ['Beyond', 'cut off']);
    enter(byId('time'), 24);
    enter(byId('colour-nodes'), 'Chlorine (mg/L)');
    expect('lowest first', rowIds(), ['Beyond', 'Far', 'Near', 'Works']);
    enter(byId('filter'), 'Chlorine below 0.2');
    expect('failing rows', rowIds(), ['Beyond', 'Far']);
    expect('failing colour', colourAt(app, 'Far'), legendColour('0.1 to 0.2'));
    enter(document.querySelector('#legend select'), 'high');
    expect('turned round', rowIds(), ['Works', 'Near', 'Far', 'Beyond']);
    enter(byId('filter'), 'Chlorine above 0.2');
    expect('failing the other way', rowIds(), ['Works', 'Near']);
  },

  contaminant() {
    enter(byId('time'), 24);
    enter(byId('colour-nodes'), 'Chloroform (mg/L)');
    expect('highest first', rowIds(), ['Works', 'Near', 'Far', 'Beyond']);
  },

  scenario() {
    expect('named', byId('scenario').textContent, 'Scenario: Wider (wide.json)');
    expect('warnings ahead of the figures', textsOf('aside h2').slice(0, 2), ['Warnings', 'Main findings']);
    expect('changes', textsOf('#changes > *'), ['Pipe B', 'diameter 250 mm']);
    byId('tab-links').click();
    expect('the size that was solved', Number(cell('B', 'Diameter')), 250);
  },

  // Mill can give more than the farm, but is asked for more still.
  ownLimits(app) {
    expect('failure first', rowIds(), ['Mill', '=Farm']);
    expect('failing colour', colourAt(app, 'Mill'), legendColour('Fails its own limit'));
    expect('symbol', textsOf('#symbols .entry').at(-1), 'Fails');
    enter(byId('filter'), 'Failing');
    expect('failing rows', rowIds(), ['Mill']);
  },

  // The example town, whose coordinates are metres.
  toSign(app) {
    expect('findings lead', textsOf('#facts > *').slice(0, 2), ['Service', `none of ${customerCount(app)} junctions with demand below 14 m`]);
    expect('timings folded', [byId('solver').open, byId('solver').textContent.includes('mass imbalance')], [false, true]);
    expect('about', textsOf('#about dt'), ['Date', 'Model', 'Scenario', 'Network']);
    expect('date', /^\d{4}-\d\d-\d\d \d\d:\d\d/.test(byId('date').textContent), true);
    const {text, width} = app.view.scaleBar, metres = parseFloat(text.replace('about ', '')) * (text.endsWith('km') ? 1000 : 1);
    expect('scale bar', Math.abs(width / app.view.camera.scale / metres - 1) < 0.1, true);
    const tank = textsOf('#tanks td');
    expect('tank', [tank[0], tank[1], ...tank.slice(-2)], ['Tower', '3.00', '0.50', '6.00']);
    expect('pump', [textsOf('#pumps td').at(-1), textsOf('#pumps .trace').length], [app.report.energy.cost_per_day.toFixed(2), 1]);

    const pathIds = () => app.profile.path?.nodes.map(node => app.report.nodes.ids[node]);
    expect('first path', pathIds().at(-1), 'Hill2');
    enter(byId('profile-path'), 'U1, U3');
    expect('typed path', pathIds(), ['U1', 'U2', 'U3']);
    search('U4');
    byId('profile-add').click();
    expect('added to', [pathIds().length, byId('profile-path').value], [4, 'U1, U3, U4']);
    enter(byId('time'), 3);
    expect('follows the time', textsOf('#profile figcaption'), ['Head and ground from U1 to U4 at 3:00 (m)']);
    enter(byId('profile-path'), 'U1, Nowhere');
    expect('unknown node', byId('profile-note').textContent, 'No node has the ID Nowhere.');

    const saved = savedFile().trim().split('\r\n');
    expect('saved', [saved.length, saved[0].split(',').slice(0, 3)], [66, ['ID', 'Type', '"Pressure (m)"']]);
    expect('saved value', Number(saved[1].split(',')[2]).toFixed(2), cell(rowIds()[0], 'Pressure'));
    dispatchEvent(new Event('beforeprint'));
    expect('printed rows', [...byId('printed').querySelectorAll('tbody')].map(body => body.rows.length), [65, 81]);
  },

  toFix(app) {
    expect('findings lead', textsOf('#facts dt').slice(0, 2), ['Failing', 'To fix']);
    expect('legend', textsOf('#legend h3'), ['Available flow (LPS)', 'Failures caused']);
    expect('no residual', cell('Hill2', 'Residual'), 'cannot be drawn');
    enter(byId('filter'), 'Available flow below 30');
    expect('the suction does not fail', app.table.order.length, app.report.failing.length);
    byId('tab-links').click();
    expect('the worst pipe', rowIds()[0], app.report.to_fix[0].link);
  },

  markup(app) {
    const id = '<\/script><u>&lt', title = '<\/script><u>Town</u> <\!-- é';
    expect('title', byId('network-title').textContent, title);
    expect('source', byId('source').textContent, '<u>.inp');
    expect('row', rowIds().includes(id), true);
    search('<\/script');
    expect('found', selected(), `Junction ${id}`);
    point('pointermove', placeOf(app, id));
    expect('tooltip', byId('tooltip').textContent.includes(id), true);
    expect('warning', byId('warnings').textContent.includes(id), true);
    expect('elements made from text', document.querySelectorAll('u').length, 0);
    expect('slider of a single time', byId('timeline').hidden, true);
  },

  // A square grid without coordinates, run for long.
  grid(app) {
    const {nodes, links} = app.report, gap = (a, b) => Math.hypot(nodes.x[a] - nodes.x[b], nodes.y[a] - nodes.y[b]);
    const lengths = Array.from(links.from, (from, link) => gap(from, links.to[link]));
    const nearest = Math.min(...nodes.ids.flatMap((_, a) => nodes.ids.slice(0, a).map((_, b) => gap(a, b))));
    expect('links of like length', Math.max(...lengths) < 2 * Math.min(...lengths), true);
    expect('nodes apart', nearest > 0.4 * Math.min(...lengths), true);
    expect('schematic', byId('map-note').textContent.includes('no coordinates'), true);
    expect('no scale', app.view.scaleBar.text, 'Not to scale');
    expect('thinned', byId('thinned').textContent.includes('1,251 of the 2,501'), true);
    expect('only the rows in sight', rowIds().length < nodes.ids.length, true);
    byId('table-scroll').scrollTop = 1e6;
    byId('table-scroll').dispatchEvent(new Event('scroll'));
    expect('last row', rowIds().at(-1), 'Source');
  },
};

function check(name) {
  ready.then(checks[name]).catch(error => failures.push(error.stack)).then(() => {
    expect('files fetched', performance.getEntriesByType('resource').length, 0);
    document.documentElement.replaceChildren(failures.join('\n') || 'Every check passed');
  });
}
