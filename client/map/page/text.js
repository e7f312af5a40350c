// Numbers and times in words, and elements made from text. No script here hands a string to the HTML parser.
'use strict';

const byId = id => document.getElementById(id);

// Strings among the children become text nodes.
function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

const numberFormats = [0, 1, 2, 3, 4, 5, 6].map(digits =>
  new Intl.NumberFormat('en-US', {minimumFractionDigits: digits, maximumFractionDigits: digits}));

function fixedText(value, decimals) {
  if (Number.isNaN(value)) return '–';
  if (Math.abs(value) >= 1e10) return value.toExponential(2);
  return numberFormats[decimals].format(Math.abs(value) < 0.5 * 10 ** -decimals ? 0 : value);
}

// For round numbers, such as the ends of a class or the ticks of an axis.
function shortText(value) {
  const size = Math.abs(value);
  if (size !== 0 && (size < 1e-4 || size >= 1e7)) return Number(value.toPrecision(3)).toExponential();
  return (value + 0 || 0).toLocaleString('en-US', {maximumSignificantDigits: 6});
}

const countText = count => fixedText(count, 0);
const capitalised = text => text.charAt(0).toUpperCase() + text.slice(1);

function clockText(seconds) {
  const twoDigits = value => String(Math.floor(value)).padStart(2, '0');
  const text = `${Math.floor(seconds / 3600)}:${twoDigits(seconds % 3600 / 60)}`;
  return seconds % 60 ? `${text}:${twoDigits(seconds % 60)}` : text;
}

function elapsedText(microseconds) {
  const [divisor, unit] = microseconds < 1e3 ? [1, 'µs'] : microseconds < 1e6 ? [1e3, 'ms'] : [1e6, 's'];
  return `${shortText(Number((microseconds / divisor).toPrecision(3)))} ${unit}`;
}

const TYPE_NAMES = {
  cv: 'Check valve', prv: 'PRV', psv: 'PSV', pbv: 'PBV', fcv: 'FCV', tcv: 'TCV', gpv: 'GPV', pcv: 'PCV',
};
const typeName = type => TYPE_NAMES[type] ?? capitalised(type);
const elementName = (group, index) => `${typeName(group.types[index])} ${group.ids[index]}`;
const columnTitle = column => column.unit ? `${column.label} (${column.unit})` : column.label;
