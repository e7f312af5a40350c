// What a report was made of: the date, the model, and the scenario with its changes.
'use strict';

const MAX_CHANGES = 1000, MAX_LISTED_VALUES = 30;
const wordsOf = name => name.replaceAll('_', ' ');

function changeUnit(units = {}, field) {
  const kinds = [[/_scale$/, null], [/^(add_)?demand$/, 'flow'], [/^diameter$/, 'diameter'], [/_pressure$/, 'pressure'],
                 [/^(elevation|head|length|tank_diameter|(min_|max_)?level)$/, 'head']];
  return units[kinds.find(([pattern]) => pattern.test(field))?.[1]];
}

function changeText(units, value, field = '') {
  if (Array.isArray(value)) {
    const texts = value.slice(0, MAX_LISTED_VALUES).map(each => changeText(units, each));
    const rest = value.length > texts.length ? ` and ${countText(value.length - texts.length)} more` : '';
    if (value.some(Array.isArray)) return texts.map(text => `(${text})`).join(' ') + rest;
    return (texts.join(typeof value[0] === 'object' ? '; ' : ', ') || 'none') + rest;
  }
  if (value !== null && typeof value === 'object') {
    return Object.entries(value).filter(([, each]) => each !== null)
      .map(([name, each]) => `${wordsOf(name)} ${changeText(units, each, name)}`).join(', ');
  }
  if (typeof value !== 'number') return typeof value === 'boolean' ? value ? 'yes' : 'no' : `${value}`;
  if (field === 'start' || field === 'end') return clockText(value);
  return [value, changeUnit(units, field)].filter(part => part !== undefined).join(' ');
}

// [what, how] for each element, group or option that the scenario changes.
function listChanges(app) {
  const {scenario_changes: scenario, units} = app.report, text = (value, field) => changeText(units, value, field);
  const element = (group, id) => {
    const index = group.indexOf.get(id);
    return index === undefined ? [id] : [`${typeName(group.types[index])} `, elementButton(app, group, index)];
  };
  return Object.entries(scenario ?? {}).flatMap(([name, value]) => {
    const kind = capitalised(wordsOf(name));
    if (name === 'id' || value === null) return [];
    if (name === 'groups') return value.map(group => [['Group'], text(group)]);
    if (typeof value !== 'object' || Array.isArray(value)) return [[[kind], text(value, name)]];
    return Object.entries(value).flatMap(([key, each]) => {
      if (name === 'nodes' || name === 'links') return [[element(app.report[name], key), text(each)]];
      const label = `${['patterns', 'curves', 'controls'].includes(name) ? kind.slice(0, -1) : kind} ${key}`;
      return (name === 'add' && Array.isArray(each) ? each : [each]).map(one => [[label], text(one)]);
    });
  });
}

function showChanges(app) {
  const changes = listChanges(app);
  byId('changes-section').hidden = changes.length === 0;
  byId('changes').append(...changes.slice(0, MAX_CHANGES).flatMap(([what, how]) =>
    [make('dt', {}, ...what), make('dd', {}, how)]));
  if (changes.length > MAX_CHANGES)
    byId('changes').append(...definition('', `and ${countText(changes.length - MAX_CHANGES)} more`));
}

function showAbout(app, conditions) {
  const {date, version, source, scenario, network, sections} = app.report;
  const title = make('div', {id: 'network-title', className: 'note'}, (network.title ?? []).join('\n'));
  byId('date').textContent = date;
  byId('about').append(...definition('Date', `${date}, with cgd ${version}`), ...definition('Model', source, title),
                       ...scenario || !sections ? definition('Scenario', scenario ?? 'None: the file as it is') : [],
                       ...conditions.flatMap(factLine));
  showChanges(app);
}
