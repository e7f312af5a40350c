// How a run's tanks and pumps behave: levels, power and cost.
'use strict';

const MAX_TANK_CHARTS = 12;

function plainTable(headings, rows) {
  const cells = (tag, row) => row.map((content, i) => make(tag, {className: i === 0 ? 'text' : ''}, content));
  return make('table', {className: 'plain'}, make('thead', {}, make('tr', {}, ...cells('th', headings))),
              make('tbody', {}, ...rows.map(row => make('tr', {}, ...cells('td', row)))));
}

const leastOf = values => values.reduce((a, b) => Math.min(a, b), Infinity);
const mostOf = values => values.reduce((a, b) => Math.max(a, b), -Infinity);

const timeChart = (app, plot) =>
  drawChart({x: app.report.times, xLabel: 'time from the start', isTime: true, onPick: time => app.setTime(time), ...plot});

// Those that fall nearest to empty come first.
function readTanks({nodes, network, times}) {
  const head = nodes.results.find(column => column.name === 'head' && column.isSeries);
  const [floors, lows, highs] = ['elevation', 'min_level', 'max_level'].map(name => numbers(network.nodes[name]));
  if (!head || times.length === 0) return [];
  return nodes.rows.filter(index => nodes.types[index] === 'tank').map(index => {
    const levels = times.map((_, time) => head.value(index, time) - floors[index]);
    const reserve = (leastOf(levels) - lows[index]) / (highs[index] - lows[index]);
    return {index, levels, low: lows[index], high: highs[index], reserve};
  }).sort((a, b) => a.reserve - b.reserve || 0);
}

function showTanks(app) {
  const {nodes, times, units} = app.report, tanks = readTanks(app.report), isSeries = times.length > 1;
  if (tanks.length === 0) return;
  const figures = ({levels, low, high}) =>
    [levels[0], ...isSeries ? [leastOf(levels), mostOf(levels), levels.at(-1)] : [], low, high];
  const rows = tanks.map(tank => [elementButton(app, nodes, tank.index), ...figures(tank).map(v => fixedText(v, 2))]);
  const charts = tanks.slice(0, isSeries ? MAX_TANK_CHARTS : 0).map(({index, levels, low, high}) =>
    timeChart(app, {title: `Level of ${nodes.ids[index]} (${units.head})`, y: levels, marks: [[low, 'empty'], [high, 'full']]}));
  byId('tanks').hidden = false;
  byId('tanks').append(
    make('h2', {}, `Tank levels (${units.head})`),
    plainTable(['Tank', ...isSeries ? ['First', 'Lowest', 'Highest', 'Last'] : ['Level'], 'Empty', 'Full'], rows), ...charts,
    isSeries && charts.length < tanks.length ?
      make('p', {className: 'note'}, `The ${charts.length} tanks that come nearest to empty are plotted.`) : '');
}

function showPumps(app) {
  const {energy, links, times} = app.report;
  if (!(energy?.pumps?.length > 0)) return;
  const figure = value => fixedText(value ?? NaN, value >= 1000 ? 0 : 1), money = value => fixedText(value ?? NaN, 2);
  const name = id => links.indexOf.has(id) ? elementButton(app, links, links.indexOf.get(id)) : id;
  const rows = energy.pumps.map(pump => [name(pump.id), fixedText(pump.utilization ?? NaN, 0), figure(pump.mean_kw),
                                         figure(pump.peak_kw), figure(pump.kwh), money(pump.cost_per_day)]);
  if (energy.demand_charge > 0) rows.push(['Demand charge', '', '', '', '', money(energy.demand_charge)]);
  if (rows.length > 1) rows.push(['All', '', '', figure(energy.peak_kw), figure(energy.kwh), money(energy.cost_per_day)]);
  byId('pumps').hidden = false;
  byId('pumps').append(plainTable(['Pump', '% on', 'Mean kW', 'Peak kW', 'kWh', 'Cost a day'], rows));
  if (energy.kwh > 0 && !energy.cost_per_day) byId('pumps').append(make('p', {className: 'note'}, 'The model has no price of energy.'));

  const power = links.results.find(column => column.name === 'power');
  const pumps = links.rows.filter(link => links.types[link] === 'pump');
  if (!power || times.length < 2 || pumps.length === 0) return;
  const y = times.map((_, time) => pumps.reduce((sum, link) => sum + (power.value(link, time) || 0), 0));
  const which = pumps.length === 1 ? links.ids[pumps[0]] : `${pumps.length} pumps`;
  byId('pumps').append(timeChart(app, {title: `Power of ${which}, at report times (kW)`, y, isStepped: true, isFromZero: true}));
}

// A run's summary names only the lowest pressure.
function lowPressureFacts({nodes}) {
  const column = ['min_pressure', 'pressure'].map(name => nodes.results.find(each => each.name === name)).find(Boolean);
  const demand = nodes.input('base_demand'), customers = nodes.rows.filter(index => demand?.value(index) > 0);
  if (!column?.blankIsCutOff || column.limit === null || customers.length === 0) return [];
  const count = customers.filter(index => column.fails(index, 0)).length;
  return [{label: 'Service', isBad: count > 0,
           text: `${count > 0 ? countText(count) : 'none'} of ${countText(customers.length)} junctions with demand ` +
                 `below ${shortText(column.limit)} ${column.unit}`}];
}
