// The key to the colours and symbols, with the number of elements in each class.
'use strict';

function swatch(group, colour) {
  const element = make('span', {className: `swatch ${group.name}`});
  element.style.background = colour;
  return element;
}

// Which end is the bad one, and from what value on.
function limitControls(app, column) {
  const side = make('select', {ariaLabel: 'Which values are bad'}, ...[['low', 'below'], ['high', 'above']].map(
    ([value, label]) => make('option', {value, selected: value === (column.worse ?? 'high')}, label)));
  const input = make('input', {type: 'number', step: 'any', value: column.limit ?? '', placeholder: 'none',
                               ariaLabel: 'Limit'});
  side.onchange = input.onchange =
    () => app.setLimit(column, side.value, Number.isFinite(input.valueAsNumber) ? input.valueAsNumber : null);
  return make('div', {className: 'limit'}, 'Mark', side, input);
}

function symbolEntry(name, label) {
  const canvas = make('canvas', {width: 36, height: 36}), pen = canvas.getContext('2d');
  canvas.style.width = '18px';
  pen.scale(2, 2);
  drawSymbol(pen, name, {x: 9, y: 9}, 5.5, '#fff');
  return make('div', {className: 'entry'}, canvas, label);
}

class Legend {
  #lists = {};

  constructor(app) {
    this.app = app;
    const {nodes, links, marked_label: markedLabel} = app.report;
    const names = new Set([...new Set([...nodes.types, ...links.types])].map(symbolOf).filter(Boolean));
    this.symbols = make('div', {id: 'symbols'}, ...[...names].map(name => symbolEntry(name, capitalised(name))));
    if (nodes.marked.length + links.marked.length > 0) this.symbols.append(symbolEntry('marked', markedLabel ?? 'Marked'));
  }

  rebuild() {
    const parts = [];
    for (const [name, scale] of Object.entries(this.app.scales)) {
      if (!scale) continue;
      this.#lists[name] = make('div');
      parts.push(make('h3', {}, columnTitle(scale.column)), this.#lists[name]);
      if (!scale.column.isText) parts.push(limitControls(this.app, scale.column));
    }
    byId('legend').replaceChildren(...parts, this.symbols);
  }

  // Takes what Scale.layers gave.
  count(group, [unknown, ...layers]) {
    const entry = (layer, count) => make('div', {className: 'entry'}, swatch(group, layer.colour),
                                         make('span', {className: layer.fails ? 'fails' : ''}, layer.label),
                                         make('span', {className: 'note'}, countText(count)));
    const unknownCount = unknown.members.filter(index => !symbolOf(group.types[index])).length;
    const {unranked, isBlame} = this.app.scales[group.name].column;
    if (isBlame || unranked?.size > 0) unknown.label = isBlame ? 'None' : 'Not ranked';
    this.#lists[group.name].replaceChildren(...layers.map(layer => entry(layer, layer.members.length)),
                                            ...unknownCount ? [entry(unknown, unknownCount)] : []);
  }
}
