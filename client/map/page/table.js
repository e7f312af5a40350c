// The sortable table. Only the rows in sight exist as elements.
'use strict';

const ROW_HEIGHT = 24; // as in report.css
const collator = new Intl.Collator('en', {numeric: true});

// The text of a cell; an ID is a button that goes to its element.
function cellContent(app, column, index) {
  const text = column.text(index, app.time), group = column.names && app.report[column.names];
  return group?.indexOf.has(text) ? elementButton(app, group, group.indexOf.get(text)) : text;
}

function elementButton(app, group, index) {
  const onclick = event => {
    event.stopPropagation();
    app.visit({group, index});
  };
  return make('button', {className: 'link', onclick}, group.ids[index]);
}

function tableColumns(group) {
  const textColumn = (name, texts) => new Column({name, label: name, texts}, group, null, texts.length);
  const inputs = group.inputs.filter(input => !group.results.some(column => column.name === input.name));
  return [textColumn('ID', group.ids), textColumn('Type', group.types.map(typeName)), ...group.results, ...inputs];
}

class Table {
  order = []; // the rows that pass the filter
  #filters = [];

  constructor(app) {
    this.app = app;
    byId('table-scroll').onscroll = () => this.drawRows();
    byId('filter').onchange = () => this.#restart();
    new ResizeObserver(() => this.drawRows()).observe(byId('table-scroll'));
    for (const group of [app.report.nodes, app.report.links]) {
      const tab = byId(`tab-${group.name}`);
      tab.hidden = group.results.length === 0;
      tab.onclick = () => this.show(group, app.scales[group.name]?.column ?? group.results[0]);
    }
  }

  // Worst first by the column, or in the order of the results without one.
  show(group, column) {
    if (group !== this.group) byId('filter').replaceChildren();
    this.group = group;
    this.columns = tableColumns(group);
    for (const name of ['nodes', 'links']) byId(`tab-${name}`).setAttribute('aria-pressed', name === group.name);
    this.#offerFilters(column);
    this.#sortBy(column, column?.worse === 'low' || (column?.isText && !column.worse));
  }

  #offerFilters(column) {
    const {group, app} = this, demand = group.input('base_demand'), chosen = byId('filter').value;
    const ofKind = name => index => symbolOf(group.types[index]) === name;
    this.#filters = [['All', () => true]];
    if (column?.verdicts?.failing.size > 0 && column.limit === null)
      this.#filters.push(['Failing', index => column.fails(index, app.time)]);
    if (column?.worse && column.limit !== null) {
      const label = `${column.label} ${column.worse === 'low' ? 'below' : 'above'} ${shortText(column.limit)}`;
      this.#filters.push([label, index => column.fails(index, app.time)]);
    }
    const kinds = group.name === 'nodes' ?
      [['Junctions with demand', index => demand?.value(index) > 0], ['Tanks', ofKind('tank')],
       ['Reservoirs', ofKind('reservoir')]] :
      [['Pipes', ofKind(null)], ['Pumps', ofKind('pump')], ['Valves', ofKind('valve')]];
    this.#filters.push(...kinds.filter(([, keeps]) => group.rows.some(keeps)));
    byId('filter').replaceChildren(...this.#filters.map(([label]) =>
      make('option', {value: label, selected: label === chosen}, label)));
  }

  #sortBy(column, isRising) {
    Object.assign(this, {column, isRising});
    byId('table-head').replaceChildren(make('tr', {}, ...this.columns.map(each => {
      const head = make('th', {className: each.isText ? 'text' : '', tabIndex: 0}, each.label);
      if (each.unit) head.append(' ', make('span', {className: 'note'}, each.unit));
      if (each === column) head.setAttribute('aria-sort', isRising ? 'ascending' : 'descending');
      head.onclick = () => this.#sortBy(each, each === column ? !isRising : each.worse === 'low' || each.isText);
      head.onkeydown = event => {
        if (event.key === 'Enter') head.click();
      };
      return head;
    })));
    this.#restart();
  }

  #restart() {
    byId('table-scroll').scrollTop = 0;
    this.update();
  }

  // Rows without a value come last either way, after those that the column does not apply to. But worst first,
  // a study's own failures and missing results lead.
  #sort(rows) {
    const {column, app: {time}} = this, sign = this.isRising ? 1 : -1;
    if (column.texts) {
      const texts = column.group.ids.map((_, index) => column.text(index, time));
      return rows.sort((a, b) => !texts[a] - !texts[b] || sign * collator.compare(texts[a], texts[b]));
    }
    const sizes = Float64Array.from(column.group.ids, (_, index) => column.size(index, time));
    const tiers = sizes.map((size, index) => Number.isNaN(size) ? 2 : column.applies(index) ? 0 : 1);
    const places = this.isRising === (column.worse === 'low') ? column.verdicts?.places : null;
    const placeOf = index => places?.get(index) ?? sizes.length;
    return rows.sort((a, b) => placeOf(a) - placeOf(b) || tiers[a] - tiers[b] || sign * (sizes[a] - sizes[b]) || 0);
  }

  update() {
    const rows = this.group.rows.filter(this.#filters[byId('filter').selectedIndex][1]);
    this.order = this.column ? this.#sort(rows) : rows;
    const {times} = this.app.report, when = times.length > 0 ? ` at ${clockText(times[this.app.time])}` : '';
    byId('row-count').textContent = `${countText(rows.length)} of ${countText(this.group.rows.length)} rows${when}`;
    this.drawRows();
  }

  #row(index) {
    const {app, group} = this, scale = app.scales[group.name];
    const cells = this.columns.map(column => {
      const cell = make('td', {className: column.isText ? 'text' : ''}, cellContent(app, column, index));
      if (column.unit && column.unitOf(index) !== column.unit) cell.append(` ${column.unitOf(index)}`);
      cell.classList.toggle('fails', column.fails(index, app.time));
      return cell;
    });
    if (scale) cells[0].prepend(swatch(group, scale.colourOf(index, app.time)));
    const isSelected = app.selection?.group === group && app.selection.index === index;
    return make('tr', {className: isSelected ? 'row selected' : 'row', onclick: () => app.visit({group, index})},
                ...cells);
  }

  drawRows() {
    if (!this.group) return;
    const {scrollTop, clientHeight} = byId('table-scroll'), count = this.order.length;
    const first = Math.min(Math.max(Math.floor(scrollTop / ROW_HEIGHT) - 5, 0), count);
    const end = Math.min(first + Math.ceil(clientHeight / ROW_HEIGHT) + 15, count);
    const spacer = rowCount => {
      const row = make('tr');
      row.style.height = `${rowCount * ROW_HEIGHT}px`;
      return row;
    };
    byId('table-body').replaceChildren(spacer(first), ...this.order.slice(first, end).map(index => this.#row(index)),
                                       spacer(count - end));
  }
}
