// The table as a CSV file, and every row of it on paper.
'use strict';

const PRINTED_COLUMNS = 14; // beside the ID; any more go in a further table

// As cgctl writes them: a spreadsheet is not to take an ID for a formula.
function csvText(text) {
  const safe = /^ *[=+\-@\t\r]/.test(text) ? `'${text}` : text;
  return /[,;"\s]/.test(safe) ? `"${safe.replaceAll('"', '""')}"` : safe;
}

// Series are in single precision, which holds seven digits.
function csvCell(column, index, time) {
  if (column.isText) return csvText(column.text(index, time));
  const value = column.value(index, time);
  return Number.isFinite(value) ? Number(value.toPrecision(column.isSeries ? 7 : 12)) : '';
}

function tableAsCsv({table, time, report: {times}}) {
  const when = times.length > 0 ? [clockText(times[time])] : [];
  const head = [...table.columns.map(column => csvText(columnTitle(column))), ...when.map(() => 'Time')];
  const rows = table.order.map(index => [...table.columns.map(column => csvCell(column, index, time)), ...when]);
  return [head, ...rows].map(cells => `${cells.join(',')}\r\n`).join('');
}

function saveTable(app) {
  const file = new Blob(['\ufeff', tableAsCsv(app)], {type: 'text/csv'}), href = URL.createObjectURL(file);
  const name = [app.report.source.replace(/\.[^.]*$/, ''), app.report.title, app.table.group.name].join('-');
  make('a', {href, download: `${name.toLowerCase().replaceAll(' ', '-')}.csv`}).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

function printedTable(app, group, rows, caption) {
  const columns = tableColumns(group), {time} = app;
  const cell = (column, index) => make('td', {className: column.fails(index, time) ? 'fails' : ''},
    column.text(index, time), column.unit && column.unitOf(index) !== column.unit ? ` ${column.unitOf(index)}` : '');
  const shown = columns.filter(column => rows.some(index => !['', '–'].includes(column.text(index, time))));
  const parts = [];
  for (let first = 1; first < shown.length; first += PRINTED_COLUMNS) {
    const some = [shown[0], ...shown.slice(first, first + PRINTED_COLUMNS)], table = plainTable(some.map(columnTitle), []);
    for (const index of rows) table.tBodies[0].append(make('tr', {}, ...some.map(column => cell(column, index))));
    parts.push(make('h2', {}, `${capitalised(group.name)}: ${first > 1 ? 'further columns' : caption}`), table);
  }
  return parts;
}

// The table that is in sight keeps its order and its filter, and the other follows it whole.
function fillPrintedTables(app) {
  const {table, report: {nodes, links, times}} = app, other = table.group === nodes ? links : nodes;
  const filter = byId('filter').selectedIndex > 0 ? ` (${byId('filter').value})` : '';
  const when = times.length > 0 ? ` at ${clockText(times[app.time])}` : '';
  const otherCount = `${countText(other.rows.length)} ${other.rows.length === 1 ? 'row' : 'rows'}`;
  byId('printed').replaceChildren(
    ...table.group.rows.length > 0 ? printedTable(app, table.group, table.order, byId('row-count').textContent + filter) : [],
    ...other.rows.length > 0 ? printedTable(app, other, other.rows, `${otherCount}${when}`) : []);
}

function connectExport(app) {
  byId('save').onclick = () => saveTable(app);
  byId('print').onclick = () => print();
  addEventListener('beforeprint', () => fillPrintedTables(app));
  addEventListener('afterprint', () => byId('printed').replaceChildren());
}
