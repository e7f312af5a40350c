// Reads the message that html.c wrote, and arranges it by element.
//
// A group is the nodes or the links: ids, types, indexOf, rows (the elements that have results), results (their
// columns), inputs (columns of the network as it was solved) and marked (elements with a symbol of their own).
'use strict';

async function inflate(base64) {
  const text = atob(base64), packed = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) packed[i] = text.charCodeAt(i);
  const stream = new DecompressionStream('deflate');
  const writer = stream.writable.getWriter(), reader = stream.readable.getReader();
  writer.write(packed).then(() => writer.close()).catch(() => {}); // the reader gets the same error
  const chunks = [];
  for (let next = await reader.read(); !next.done; next = await reader.read()) chunks.push(next.value);
  const bytes = new Uint8Array(chunks.reduce((size, chunk) => size + chunk.length, 0));
  let at = 0;
  for (const chunk of chunks) {
    bytes.set(chunk, at);
    at += chunk.length;
  }
  return bytes;
}

const ARRAY_TYPES = {
  f64: Float64Array, f32: Float32Array, i64: BigInt64Array, i32: Int32Array, u16: Uint16Array, u8: Uint8Array,
};

function resolveArrays(value, payload) {
  if (value === null || typeof value !== 'object') return value;
  if (value.dtype) {
    const Type = ARRAY_TYPES[value.dtype];
    return new Type(payload.slice(value.offset, value.offset + value.count * Type.BYTES_PER_ELEMENT).buffer);
  }
  for (const key of Array.isArray(value) ? value.keys() : Object.keys(value))
    value[key] = resolveArrays(value[key], payload);
  return value;
}

async function readMessage(base64) {
  const bytes = await inflate(base64), end = bytes.indexOf(10);
  return resolveArrays(JSON.parse(new TextDecoder().decode(bytes.subarray(0, end))), bytes.subarray(end + 1));
}

// The daemon's arrays are binary or lists, as it was asked.
const numbers = array => Float64Array.from(Array.isArray(array) ? array.flat() : array ?? [], v => Number(v ?? NaN));

function joinPlanes(planes) {
  const count = planes.length / 4, bytes = new Uint8Array(planes.length);
  for (let k = 0; k < 4; k++)
    for (let i = 0; i < count; i++) bytes[4 * i + k] = planes[k * count + i];
  return new Float32Array(bytes.buffer);
}

class Column {
  // rowOf gives each element's place in the values, or -1.
  constructor(description, group, rowOf, rowCount) {
    Object.assign(this, description, {group, rowOf, rowCount, series: null});
    this.isSeries = Boolean(description.series);
    this.label ||= capitalised(this.name.replace(/^[^:]*/, words => words.replaceAll('_', ' '))); // an ID may follow
    if (this.isSeries) this.values = joinPlanes(description.series);
    if (this.texts) this.#categoriseTexts();
    this.isText = Boolean(this.texts || this.categories);
    this.limit ??= null;
    if (!this.isText) this.#chooseDecimals();
  }

  #categoriseTexts() {
    const kinds = [...new Set(this.texts)].filter(Boolean).sort();
    if (this.names || kinds.length === 0 || kinds.length > 8) return;
    this.categories = kinds;
    this.values = Float64Array.from(this.texts, text => text ? kinds.indexOf(text) : NaN);
  }

  // Three or four digits of a large value, and none after the point in a column of whole numbers.
  #chooseDecimals() {
    const sizes = this.sample().map(Math.abs).filter(size => size > 0).sort();
    const large = sizes[Math.floor(sizes.length * 0.9)] ?? 1;
    const decimals = Math.min(Math.max(3 - Math.floor(Math.log10(large)), 0), 6);
    const isWhole = this.values.every(value => !(Math.abs(value % 1) > 0));
    this.decimals = isWhole ? 0 : Math.min(decimals, large < 0.1 ? 6 : large < 10 ? 3 : 2);
  }

  value(index, time) {
    const row = this.rowOf ? this.rowOf[index] : index;
    return row < 0 || !this.values ? NaN : this.values[this.isSeries ? time * this.rowCount + row : row];
  }

  #isCutOff(index, time) {
    if (this.cutOffAt?.value(index) >= 0) return true;
    return this.blankIsCutOff && this.rowOf[index] >= 0 && Number.isNaN(this.value(index, time));
  }

  // What colours and ranks go by.
  size(index, time) {
    if (this.#isCutOff(index, time)) return -Infinity;
    return this.signed ? Math.abs(this.value(index, time)) : this.value(index, time);
  }

  text(index, time) {
    if (this.texts) return this.texts[this.rowOf ? this.rowOf[index] : index] ?? '';
    if (this.#isCutOff(index, time)) return 'cut off';
    if (this.undrawable?.has(index)) return 'cannot be drawn';
    const value = this.value(index, time);
    if (this.isTime && value >= 0) return clockText(60 * Math.round(value / 60));
    return this.categories ? this.categories[value] ?? '' : fixedText(value, this.decimals);
  }

  // A tank's pressure is its level, and the head loss of a pump or a valve is not per length: neither is set against
  // the others or against a limit.
  applies(index) {
    const type = this.group.types[index];
    if (this.unranked?.has(index)) return false;
    if (this.group.name === 'nodes') return type === 'junction' || !this.name.includes('pressure');
    return this.name !== 'headloss' || type === 'pipe' || type === 'cv';
  }

  unitOf(index) {
    return (this.name === 'headloss' && !this.applies(index) ? this.unit.split('/')[0] : this.unit) ?? '';
  }

  fails(index, time) {
    if (this.verdicts?.failing.has(index) || this.cutOffAt?.value(index) >= 0) return true;
    if (this.limit === null || !this.worse || !this.applies(index)) return false;
    return this.worse === 'low' ? this.size(index, time) < this.limit : this.size(index, time) > this.limit;
  }

  // Finite sizes from all over the run, in rising order.
  sample() {
    const count = this.group.ids.length, timeCount = this.isSeries ? this.values.length / this.rowCount : 1;
    const step = Math.ceil(count * timeCount / 60000), sizes = [];
    for (let index = 0; index < count; index++)
      for (let time = index % Math.min(step, timeCount); time < timeCount && this.applies(index); time += step)
        sizes.push(this.size(index, time));
    return Float64Array.from(sizes).filter(Number.isFinite).sort();
  }
}

function inputColumns(group, described, units) {
  const inputs = group.name === 'nodes' ?
    [['elevation', units.head], ['base_demand', units.flow]] :
    [['diameter', units.diameter], ['length', units.head], ['roughness', '']];
  return inputs.filter(([name]) => described[name])
    .map(([name, unit]) => new Column({name, unit, values: numbers(described[name])}, group, null, group.ids.length));
}

const indicesOf = (group, ids = []) => ids.map(id => group.indexOf.get(id)).filter(index => index !== undefined);

// A junction that is cut off at any time has no lowest pressure. Where none is, the column of times is left out.
function joinCutOffTimes(columns) {
  const times = columns.filter(({name}) => /^cut_off_at(:|$)/.test(name));
  const used = times.filter(({values}) => values.some(value => value >= 0));
  for (const column of used) {
    const plan = column.name.slice('cut_off_at'.length);
    Object.assign(column, {isTime: true, unit: null, worse: 'low'});
    for (const each of columns)
      if (each.name === `min_pressure${plan}` || each.name === `pressure_change${plan}`) each.cutOffAt = column;
  }
  return columns.filter(column => used.includes(column) || !times.includes(column));
}

function readGroup(name, message) {
  const described = message.network[name], table = message[name];
  const group = {name, ids: described.id, types: described.type, tags: described.tag ?? [], rows: []};
  group.indexOf = new Map(group.ids.map((id, index) => [id, index]));
  const rowOf = new Int32Array(group.ids.length).fill(-1);
  table.id.forEach((id, row) => {
    const index = group.indexOf.get(id);
    if (index === undefined || rowOf[index] >= 0) return;
    rowOf[index] = row;
    group.rows.push(index);
  });
  // The links of a segment share its one row.
  table.columns.find(column => column.name === 'segment_members')?.texts.forEach((ids, row) => {
    for (const index of indicesOf(group, ids.split(' '))) rowOf[index] = row;
  });
  group.results = joinCutOffTimes(table.columns.map(column => new Column(column, group, rowOf, table.id.length)));
  group.marked = indicesOf(group, table.marked);
  group.inputs = inputColumns(group, described, message.units ?? message.network.units ?? {});
  group.input = name => group.inputs.find(column => column.name === name);
  return group;
}

// What a study made of its rows goes with the column that ranks them, until the reader sets another limit. `places`
// puts those that fail first, worst first, and then those without a result.
function readVerdicts(column, {failing, missing, rank}) {
  const failed = indicesOf(column.group, failing), listed = [...failed, ...indicesOf(column.group, missing)];
  const notes = column.group.results.find(each => each.name === 'note');
  column.unranked = new Set(column.group.rows.filter(index => notes?.text(index) === 'pump_suction'));
  const residual = column.group.results.find(each => each.name === 'residual_pressure');
  if (residual) residual.undrawable = new Set(column.group.rows.filter(index => notes?.text(index) === 'cannot_be_drawn'));
  column.verdicts = {failing: new Set(failed), places: new Map(listed.map((index, place) => [index, place])),
                     hasOwnLimits: Boolean(rank?.limit_column)};
}

function readReport(message) {
  const nodes = readGroup('nodes', message), links = readGroup('links', message);
  const {x, y} = message.network.nodes, {from, to, vertex_count: vertexCounts, vertices} = message.network.links;
  Object.assign(nodes, {x: numbers(x), y: numbers(y)});
  Object.assign(links, {from: Int32Array.from(from), to: Int32Array.from(to)});
  Object.assign(links, {vertexCounts: Int32Array.from(vertexCounts), vertices: numbers(vertices)});
  const ranking = [...nodes.results, ...links.results].find(column => column.colours);
  if (ranking) readVerdicts(ranking, message);
  if (message.to_fix?.length > 0) links.results[0].isBlame = true;
  return {...message, nodes, links};
}
