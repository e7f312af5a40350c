// The heading and the side panel: the warnings, the findings, the solver's effort and the selected element.
'use strict';

const MAX_WARNINGS = 200;
const definition = (term, ...content) => [make('dt', {}, term), make('dd', {}, ...content)];

function showBadge(id, text, isBad) {
  Object.assign(byId(id), {hidden: false, textContent: text}).classList.toggle('bad', isBad);
}

function showHeading(report) {
  byId('title').textContent = report.title;
  byId('source').textContent = report.source;
  if (report.scenario) showBadge('scenario', `Scenario: ${report.scenario}`, false);
  document.title = [report.title, report.source, report.scenario].filter(Boolean).join(': ');
  const isSolved = report.status === 'solved';
  if (report.search?.feasible === false) showBadge('verdict', 'NOT FEASIBLE', true);
  else if (report.status) showBadge('verdict', isSolved ? 'Solved' : 'NOT CONVERGED', !isSolved);
}

const factLine = ({label, text, isBad}) => definition(label ?? '', make('span', {className: isBad ? 'fails' : ''}, text ?? ''));

// Parts the lines of the summary by their labels. One without a label goes with the line before it.
function sortFacts(report) {
  const sorted = {findings: lowPressureFacts(report), conditions: [], solver: []};
  const conditions = ['Network', 'At', 'Settings', 'Rows', ...report.rank ? ['Demand'] : []];
  let list = sorted.findings;
  for (const fact of report.facts) {
    if (['Checks', 'Effort'].includes(fact.label)) list = sorted.solver;
    else if (fact.label) list = conditions.includes(fact.label) ? sorted.conditions : sorted.findings;
    list.push({...fact, isBad: fact.label === 'Failing'});
  }
  return sorted;
}

function showFindings(findings) {
  byId('findings-section').hidden = findings.length === 0;
  byId('facts').append(...findings.flatMap(factLine));
}

function showWarnings(app) {
  const {warnings = [], nodes, links} = app.report;
  if (warnings.length === 0) return;
  showBadge('warning-count', `${countText(warnings.length)} warning${warnings.length > 1 ? 's' : ''}`, false);
  byId('warnings-section').hidden = false;
  for (const warning of warnings.slice(0, MAX_WARNINGS)) {
    const item = make('li', {}, warning.message), ids = warning.ids ?? [];
    // A node and a link may share an ID, and a warning does not say which it means.
    const groups = [nodes, links].filter(group => ids.every(id => group.indexOf.has(id)));
    if (ids.length > 0 && groups.length === 1) {
      const buttons = ids.slice(0, 8).map(id => elementButton(app, groups[0], groups[0].indexOf.get(id)));
      item.append(make('div', {className: 'note screen-only'}, 'Go to', ...buttons.flatMap(button => [' ', button])));
    }
    byId('warnings').append(item);
  }
  if (warnings.length > MAX_WARNINGS)
    byId('warnings').append(make('li', {}, `and ${countText(warnings.length - MAX_WARNINGS)} more`));
}

function timingBars(timing) {
  const stages = Object.entries(timing).filter(([, microseconds]) => microseconds > 0);
  const longest = Math.max(...stages.map(([, microseconds]) => microseconds));
  return make('figure', {}, make('figcaption', {}, 'Time by stage'), make('dl', {}, ...stages.flatMap(([name, time]) => {
    const bar = make('span', {className: 'bar'});
    bar.style.width = `${65 * time / longest}%`;
    return definition(name, bar, elapsedText(time));
  })));
}

function solverPlots({iterations, steps, network}) {
  const plots = [], residuals = numbers(iterations?.residual), trialTimes = numbers(iterations?.microseconds);
  const byTrial = y => ({x: y.map((_, i) => i + 1), y, xLabel: 'trial'});
  const byStep = y => ({x: steps.time, y, xLabel: 'time of the step', isTime: true, isStepped: true, isCount: true});
  if (residuals.length > 0) {
    plots.push({title: 'Relative flow change in the first solve', ...byTrial(residuals), isLog: true,
                limit: network.options?.accuracy, limitLabel: 'the file’s accuracy'});
  }
  if (steps?.time.length > 1) {
    plots.push({title: 'Trials in each step', ...byStep(steps.trials)},
               {title: 'Time for each step (µs)', ...byStep(steps.microseconds)});
  } else if (trialTimes.length > 0) {
    plots.push({title: 'Time for each trial (µs)', ...byTrial(trialTimes), isCount: true});
  }
  return plots;
}

function showBenefit({curve, unit_of: unitOf}) {
  if (!curve?.likelihood) return;
  const chart = (title, values, scale) => {
    const y = Array.from(numbers(values), value => value * scale);
    return drawChart({title, x: [...y.keys()], y, xLabel: 'sensors', isCount: true});
  };
  byId('benefit').hidden = false;
  byId('benefit').append(chart('Events detected (%)', curve.likelihood, 100),
                         chart('Time to detection or the end (min)', curve.penalised_time, 1 / 60),
                         chart(`Contaminated water drawn (${unitOf.volume})`, curve.volume, 1));
}

function showSolver(report, facts) {
  const parts = solverPlots(report).map(drawChart);
  if (facts.length > 0) parts.unshift(make('dl', {}, ...facts.flatMap(factLine)));
  if (report.timing) parts.push(timingBars(report.timing));
  if (report.backend)
    parts.unshift(make('p', {className: 'note'}, [report.backend, report.device].filter(Boolean).join(': ')));
  byId('solver').hidden = parts.length === 0;
  byId('solver').append(...parts);
}

function valueWithUnit(app, column, index) {
  const unit = Number.isNaN(column.value(index, app.time)) ? '' : column.unitOf(index);
  return make('span', {className: column.fails(index, app.time) ? 'fails' : ''}, cellContent(app, column, index),
              unit ? ` ${unit}` : '');
}

function seriesChart(app, column, index) {
  const {times} = app.report, unit = column.unitOf(index);
  return drawChart({
    title: unit ? `${column.label} (${unit})` : column.label,
    x: times, y: times.map((_, time) => column.value(index, time)), xLabel: 'time from the start', isTime: true,
    categories: column.categories, isStepped: column.isText,
    limit: column.applies(index) ? column.limit : null, limitLabel: 'limit',
    cursor: app.time, onPick: time => app.setTime(time),
  });
}

function connections(app, group, index) {
  const {nodes, links} = app.report;
  if (group === links) {
    return [...definition('From', elementButton(app, nodes, links.from[index])),
            ...definition('To', elementButton(app, nodes, links.to[index]))];
  }
  const meeting = [...links.ids.keys()].filter(link => links.from[link] === index || links.to[link] === index);
  return definition('Links', ...meeting.flatMap((link, i) => [i ? ', ' : '', elementButton(app, links, link)]));
}

// The chart is of the column that was last clicked in the list, or else of the one that colours the map.
function showDetails(app) {
  byId('details').hidden = !app.selection;
  if (!app.selection) return;
  const {group, index} = app.selection;
  const results = group.results.filter(column => column.rowOf[index] >= 0);
  const series = results.filter(column => column.isSeries && app.report.times.length > 1);
  const charted = [app.charted, app.scales[group.name]?.column, ...series].find(column => series.includes(column));
  const term = column => !series.includes(column) ? column.label :
    make('button', {className: 'link', title: 'Plot it', onclick: () => app.chart(column)}, column.label);
  const columns = [...results, ...group.inputs.filter(column => !Number.isNaN(column.value(index)))];
  byId('details').replaceChildren(
    make('h2', {}, make('button', {title: 'Close', onclick: () => app.select(null)}, '×'), elementName(group, index)),
    charted ? seriesChart(app, charted, index) : '',
    make('dl', {}, ...columns.flatMap(column => definition(term(column), valueWithUnit(app, column, index))),
         ...group.tags[index] ? definition('Tag', group.tags[index]) : [], ...connections(app, group, index)),
    app.profile.head && group === app.report.nodes ?
      make('button', {id: 'profile-add', onclick: () => app.profile.add(index)}, 'Add to the profile') : '');
}
