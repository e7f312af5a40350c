// What a check, a comparison or a shutdown shows beside its map: findings, lists and overlaid series.
'use strict';

const MAX_SECTION_ROWS = 500;
const STATE_COLOURS = {
  error: '#d7301f', warning: '#e69f00', note: '#0072b2', dry: '#d7301f', low: '#e69f00', supplied: '#3b8bc2',
  'no demand': '#b4bcc6', drained: '#222222', 'no flow': '#cc79a7',
};
for (const [state, colour] of Object.entries(STATE_COLOURS)) NAMED_COLOURS.set(state, colour);

// By the result's member: a title, the columns, and what to say when the list is empty.
const SECTION_LISTS = {
  hydrants: ['Hydrants that newly pass or fail', ['plan', 'node', 'verdict', 'flow_before', 'flow_after'], 'None.'],
  valves: ['Valves to close', ['valve', 'link', 'node'], 'None.'],
  if_stuck: ['If a valve sticks', ['valve', 'close_instead', 'more_customers', 'open_to']],
  tanks: ['Tanks', ['node', 'hours_to_empty', 'hours_if_intact', 'lowest_level']],
  customers: ['Customers who go dry or low', ['node', 'state', 'after', 'min_pressure'], 'None.'],
};

function placeButton(app, kind, id) {
  const group = app.report[`${kind}s`];
  return group?.indexOf?.has(id) ? elementButton(app, group, group.indexOf.get(id)) : id;
}

const beyondLimit = list => list.length <= MAX_SECTION_ROWS ? '' :
  make('p', {className: 'note'}, `and ${countText(list.length - MAX_SECTION_ROWS)} more, which JSON output lists`);

function findingItem(app, {severity, line, message, kind, ids}) {
  const places = kind === 'node' || kind === 'link' ? ids.slice(0, 8).map(id => placeButton(app, kind, id)) : [];
  return make('li', {className: severity}, make('b', {}, capitalised(severity)), line ? `, line ${line}: ` : ': ', message,
              ...places.length > 0 ? [make('div', {className: 'note go'}, 'Go to', ...places.flatMap(place => [' ', place]))] : []);
}

function findingList(app, findings) {
  if (findings.length === 0) return [make('p', {}, 'None.')];
  return [make('ul', {className: 'findings'}, ...findings.slice(0, MAX_SECTION_ROWS).map(each => findingItem(app, each))),
          beyondLimit(findings)];
}

function changeItem(app, {kind, id, property, before, after, unit, time}) {
  const areClose = typeof before === 'number' && typeof after === 'number' && shortText(before) === shortText(after);
  const stated = value => typeof value === 'number' && !areClose ? shortText(value) : value ?? 'none';
  const what = property === 'added' ? `added: ${after}` : property === 'removed' ? `removed: ${before}` :
    `${property} from ${stated(before)} to ${stated(after)}${unit ? ` ${unit}` : ''}`;
  return make('li', {}, `${capitalised(kind)} `, placeButton(app, kind === 'control' ? 'link' : kind, id), ` ${what}`,
              time === null ? '' : `, at ${clockText(time)}`);
}

function changeLists(app, {plans, changes}) {
  return plans.slice(1).flatMap(({plan}) => {
    const own = changes.filter(change => change.plan === plan);
    const items = own.slice(0, MAX_SECTION_ROWS).map(change => changeItem(app, change));
    return [make('b', {}, plan), make('ul', {}, ...items, own.length > 0 ? '' : 'Nothing.'), beyondLimit(own)];
  });
}

function listHeading(app, name) {
  const unit = app.report.unit_of?.[name];
  const label = capitalised(name.replaceAll('_', ' '));
  return make('th', {}, label, unit && unit !== 's' ? make('span', {className: 'note'}, ` ${unit}`) : '');
}

function listCell(app, row, name) {
  const value = row[name];
  if (value === null) return make('td', {}, name === 'min_pressure' && row.lowest_at ? 'cut off' : '–');
  if (Array.isArray(value)) return make('td', {}, value.join(', ') || '–');
  if (typeof value === 'string') return make('td', {}, placeButton(app, name, value));
  const isTime = app.report.unit_of?.[name] === 's';
  return make('td', {}, isTime ? clockText(60 * Math.round(value / 60)) : shortText(Number(value.toPrecision(5))));
}

function listTable(app, rows, names) {
  const isOnePlan = app.report.sections.plans?.length === 2;
  const shown = names.filter(name => !(isOnePlan && name === 'plan') && rows.some(row => (row[name] ?? null) !== null));
  return make('table', {}, make('tr', {}, ...shown.map(name => listHeading(app, name))),
              ...rows.slice(0, MAX_SECTION_ROWS).map(row => make('tr', {}, ...shown.map(name => listCell(app, row, name)))));
}

// A column for each plan.
function planTable(app, plans) {
  const names = Object.keys(plans[0]).filter(name => name !== 'plan' && plans.some(plan => plan[name] !== null));
  return make('table', {}, make('tr', {}, make('th'), ...plans.map(({plan}) => make('th', {}, plan))),
              ...names.map(name => make('tr', {}, listHeading(app, name), ...plans.map(plan => listCell(app, plan, name)))));
}

const lineColour = line => line === 0 ? '#8793a0' : CATEGORY_COLOURS[(line - 1) % CATEGORY_COLOURS.length];

function overlaidChart(times, {title, unit, lines}) {
  const x = [...numbers(times)], ys = lines.map(values => [...numbers(values)]);
  const plot = {title: `${title} (${unit})`, x, y: ys.flat(), xLabel: 'time from the start', isTime: true};
  const figure = drawChart(plot), trace = figure.querySelector('.trace');
  trace.replaceWith(...ys.map((y, line) => {
    const copy = trace.cloneNode();
    copy.setAttribute('d', tracePath({x, y}, horizontalAxis(plot), verticalAxis(plot)));
    copy.setAttribute('stroke', lineColour(line));
    copy.setAttribute('stroke-width', x.length === 1 ? 6 : line === 0 ? 3 : 1.5);
    return copy;
  }));
  return figure;
}

function overlaidCharts({time, labels, charts}) {
  const keys = labels.map((label, line) => {
    const key = make('b', {}, `━ ${label} `);
    key.style.color = lineColour(line);
    return key;
  });
  return [make('p', {}, ...keys), ...charts.map(chart => overlaidChart(time, chart))];
}

// Both the nodes and the links have something to say.
function colourLinksToo(app) {
  const {nodes, links} = app.report, chooser = byId('colour-links');
  const column = links.results.find(each => each.name.startsWith('flow_change')) ?? links.results[0];
  const option = column && [...chooser.options].find(each => each.text === columnTitle(column));
  if (!option || app.scales.links) return;
  option.selected = true;
  app.colour(links, column);
  if (nodes.rows.length > 0) app.colour(nodes, app.scales.nodes?.column);
}

function showSections(app) {
  const {sections} = app.report, parts = [];
  if (!sections) return;
  const add = (name, title, ...content) =>
    parts.push(make('section', {id: `section-${name}`, className: 'review'}, make('h2', {}, title), ...content));
  if (sections.findings) add('findings', 'Findings', ...findingList(app, sections.findings));
  if (sections.plans) add('plans', 'Plans', planTable(app, sections.plans));
  if (sections.changes) add('changes', 'What changed in the inputs', ...changeLists(app, sections));
  for (const [name, [title, columns, ifEmpty]] of Object.entries(SECTION_LISTS)) {
    const rows = sections[name];
    if (name === 'customers' && sections.series?.time.length > 1) // ahead of the one list that may be long
      add('series', 'Over time', ...overlaidCharts(sections.series));
    if (rows?.length > 0) add(name, title, listTable(app, rows, columns), beyondLimit(rows));
    else if (rows && ifEmpty) add(name, title, make('p', {}, ifEmpty));
  }
  byId('facts').closest('section').after(...parts);
  if (sections.findings) byId('verdict').hidden = true;
  colourLinksToo(app);
}

ready.then(showSections, () => {}); // main.js reports a failure
