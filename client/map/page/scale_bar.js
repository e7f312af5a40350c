// A file does not say what unit its coordinates are in, so the map is measured by the lengths of its pipes.
'use strict';

// {perUnit, isExact} in the network's unit of length, or null if the drawing and the lengths disagree. Call it before
// nodes without coordinates are placed.
function measureMap({nodes, links, network}) {
  const lengths = numbers(network.links.length), ratios = [];
  let vertex = 0;
  links.from.forEach((from, link) => {
    const bends = links.vertices.subarray(2 * vertex, 2 * (vertex += links.vertexCounts[link]));
    const xy = [nodes.x[from], nodes.y[from], ...bends, nodes.x[links.to[link]], nodes.y[links.to[link]]];
    let drawn = 0;
    for (let i = 2; i < xy.length; i += 2) drawn += Math.hypot(xy[i] - xy[i - 2], xy[i + 1] - xy[i - 1]);
    if (drawn > 0 && lengths[link] > 0) ratios.push(lengths[link] / drawn);
  });
  ratios.sort((a, b) => a - b);
  const [low, usual, high] = [0.25, 0.5, 0.75].map(share => ratios[Math.floor(share * ratios.length)]);
  return high / low < 2 ? {perUnit: usual, isExact: high / low < 1.05} : null;
}

// On the canvas, so that it shrinks with the map in print.
function drawScaleBar(pen, {measure, units, network}, camera) {
  const [left, bottom] = [12, camera.height - 12], unit = (units ?? network.units)?.head ?? '';
  const length = measure ? roundStep(60 / camera.scale * measure.perUnit) : 0;
  const width = measure ? length / measure.perUnit * camera.scale : 0;
  const amount = unit === 'm' && length >= 1000 ? `${shortText(length / 1000)} km` : `${shortText(length)} ${unit}`;
  const text = !measure ? 'Not to scale' : measure.isExact ? amount : `about ${amount}`;
  Object.assign(pen, {font: '11px system-ui, sans-serif', fillStyle: '#fffd', strokeStyle: INK, lineWidth: 1.5});
  pen.fillRect(left - 4, bottom - 19, Math.max(width, pen.measureText(text).width + 6) + 8, 23);
  pen.fillStyle = INK;
  pen.fillText(text, left + 4, bottom - 6);
  pen.beginPath();
  for (const [x, y] of measure ? [[0, -5], [0, 0], [width, 0], [width, -5]] : []) pen.lineTo(left + x, bottom + y);
  pen.stroke();
  return {text, width};
}
