// Places the nodes that have no coordinates, so that distances on the map follow the number of links between nodes.
// It is stress majorisation over each node's near neighbours and a few far pivots, started from the pivots'
// multidimensional scaling. There is no randomness: a file always gets the same picture.
'use strict';

const NEIGHBOUR_COUNT = 16, PIVOT_COUNT = 40;
const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));

class Layout {
  constructor(nodes, links) {
    Object.assign(this, {x: nodes.x, y: nodes.y, adjacent: nodes.ids.map(() => [])});
    this.hops = new Int32Array(nodes.ids.length).fill(-1);
    links.from.forEach((from, link) => {
      this.adjacent[from].push(links.to[link]);
      this.adjacent[links.to[link]].push(from);
    });
    const lengths = Array.from(links.from, (from, link) => this.#distance(from, links.to[link]));
    const known = Float64Array.from(lengths.filter(length => length > 0)).sort();
    const box = boundsOf(this.x, this.y);
    this.unit = known[known.length >> 1] ?? (box.size > 0 ? box.size / Math.sqrt(nodes.ids.length) : 1);
  }

  #distance(a, b) {
    return Math.hypot(this.x[a] - this.x[b], this.y[a] - this.y[b]);
  }

  // Breadth first, from the starts, until `limit` nodes are found. Returns them and the hops to each.
  #walk(starts, limit = Infinity) {
    const found = [...starts], {hops} = this;
    for (const start of starts) hops[start] = 0;
    for (let at = 0; at < found.length && found.length < limit; at++) {
      for (const next of this.adjacent[found[at]]) {
        if (hops[next] >= 0) continue;
        hops[next] = hops[found[at]] + 1;
        found.push(next);
      }
    }
    const distances = found.map(node => hops[node]);
    for (const node of found) hops[node] = -1;
    return {found, distances};
  }

  // Each pivot is the node farthest from the earlier ones. `hops` is in the order of `part`.
  #choosePivots(part) {
    const nearest = new Float64Array(part.length).fill(Infinity), pivots = [];
    const place = new Map(part.map((node, i) => [node, i]));
    for (let next = part.length - 1; pivots.length < Math.min(PIVOT_COUNT, part.length);) {
      const {found, distances} = this.#walk([part[next]]), hops = new Float32Array(part.length);
      found.forEach((node, k) => hops[place.get(node)] = distances[k]);
      pivots.push({node: part[next], hops});
      for (let i = 0; i < part.length; i++) nearest[i] = Math.min(nearest[i], hops[i]);
      for (let i = 0; i < part.length; i++) if (nearest[i] > nearest[next]) next = i;
    }
    return pivots;
  }

  // The two main axes of the doubly centred squares of the hops to the pivots.
  #project(part, pivots) {
    const mean = values => values.reduce((sum, value) => sum + value, 0) / values.length;
    const squares = pivots.map(pivot => Float64Array.from(pivot.hops, hops => hops * hops));
    for (const column of squares) {
      const centre = mean(column);
      for (let i = 0; i < part.length; i++) column[i] -= centre;
    }
    for (let i = 0; i < part.length; i++) {
      const centre = mean(squares.map(column => column[i]));
      for (const column of squares) column[i] -= centre;
    }
    const axes = mainAxes(squares.map(a => squares.map(b => dot(a, b))));
    const [u, v] = axes.map(axis => part.map((_, i) => axis.reduce((sum, w, p) => sum + w * squares[p][i], 0)));
    const spread = boundsOf(u, v).size || 1, diameter = pivots[0].hops.reduce((a, b) => Math.max(a, b));
    part.forEach((node, i) => {
      // The nudge parts nodes that are equally far from every pivot.
      this.x[node] = this.unit * (u[i] * diameter / spread + 0.3 * Math.cos(i * GOLDEN_ANGLE));
      this.y[node] = this.unit * (v[i] * diameter / spread + 0.3 * Math.sin(i * GOLDEN_ANGLE));
    });
  }

  // Moves each node to the weighted mean of the places that would put it at the right distance from each other one.
  #relax(movable, pivots) {
    const {x, y, unit} = this, near = movable.map(node => this.#walk([node], NEIGHBOUR_COUNT));
    const pivotWeight = Math.max(1, movable.length / PIVOT_COUNT / 4);
    let sumX, sumY, sum;
    const pull = (node, other, hops, share) => {
      if (hops === 0) return;
      const dx = x[node] - x[other], dy = y[node] - y[other], weight = share / (hops * hops);
      const stretch = hops * unit / (Math.sqrt(dx * dx + dy * dy) || unit);
      sumX += weight * (x[other] + dx * stretch);
      sumY += weight * (y[other] + dy * stretch);
      sum += weight;
    };
    for (let rounds = Math.min(300, Math.max(30, 8e5 / movable.length)); rounds > 0; rounds--) {
      movable.forEach((node, i) => {
        sumX = sumY = sum = 0;
        const {found, distances} = near[i];
        for (let k = 1; k < Math.min(found.length, 4 * NEIGHBOUR_COUNT); k++) pull(node, found[k], distances[k], 1);
        for (const pivot of pivots) pull(node, pivot.node, pivot.hops[i], Math.min(pivotWeight, pivot.hops[i]));
        if (sum === 0) return;
        x[node] = sumX / sum;
        y[node] = sumY / sum;
      });
    }
  }

  // Grows outwards from the nodes that have coordinates, which stay where they are.
  #attach(placed) {
    const {x, y} = this, grown = this.#walk(placed).found.slice(placed.length);
    grown.forEach((node, i) => {
      const anchors = this.adjacent[node].filter(other => !Number.isNaN(x[other]));
      const centre = values => anchors.reduce((sum, other) => sum + values[other], 0) / anchors.length;
      [x[node], y[node]] = [centre(x) + this.unit * Math.cos(i * GOLDEN_ANGLE),
                            centre(y) + this.unit * Math.sin(i * GOLDEN_ANGLE)];
    });
    this.#relax(grown, []);
  }

  // Sets separate parts in rows, largest first, to the right of what the file placed.
  #shelve(parts, taken) {
    const {x, y} = this, gap = 2 * this.unit;
    const boxes = parts.map(part => ({part, ...boundsOf(part.map(node => x[node]), part.map(node => y[node]))}));
    boxes.sort((a, b) => b.size - a.size);
    const width = 1.3 * Math.sqrt(boxes.reduce((area, box) => area + (box.size + gap) ** 2, 0));
    const left = taken.size >= 0 ? taken.right + gap : 0;
    let across = 0, top = taken.size >= 0 ? taken.top : 0, bottom = top;
    for (const box of boxes) {
      if (across > 0 && across + box.right - box.left > width) [across, top] = [0, bottom - gap];
      for (const node of box.part) {
        x[node] += left + across - box.left;
        y[node] += top - box.top;
      }
      across += box.right - box.left + gap;
      bottom = Math.min(bottom, top - (box.top - box.bottom));
    }
  }

  run() {
    this.#attach([...this.x.keys()].filter(node => !Number.isNaN(this.x[node])));
    const taken = boundsOf(this.x, this.y), parts = [];
    for (const node of this.x.keys()) {
      if (!Number.isNaN(this.x[node])) continue;
      const part = this.#walk([node]).found, pivots = this.#choosePivots(part);
      this.#project(part, pivots);
      this.#relax(part, pivots);
      parts.push(part);
    }
    this.#shelve(parts, taken);
  }
}

function dot(a, b) {
  let sum = 0;
  for (let i = 0; i < a.length; i++) sum += a[i] * b[i];
  return sum;
}

// The two leading eigenvectors of a small symmetric matrix, by power iteration.
function mainAxes(matrix) {
  const axes = [];
  while (axes.length < 2) {
    let axis = matrix.map((_, i) => Math.cos((i + 1) * (axes.length + 1) * GOLDEN_ANGLE));
    for (let round = 0; round < 100; round++) {
      axis = matrix.map(row => dot(row, axis));
      const overlap = axes.length ? dot(axes[0], axis) : 0;
      if (overlap) axis = axis.map((value, i) => value - overlap * axes[0][i]);
      const norm = Math.sqrt(dot(axis, axis)) || 1;
      axis = axis.map(value => value / norm);
    }
    axes.push(axis);
  }
  return axes;
}

// Passes over NaN. `size` is the longer side, and negative when there are no points.
function boundsOf(x, y) {
  let left = Infinity, right = -Infinity, bottom = Infinity, top = -Infinity;
  for (let i = 0; i < x.length; i++) {
    if (x[i] < left) left = x[i];
    if (x[i] > right) right = x[i];
    if (y[i] < bottom) bottom = y[i];
    if (y[i] > top) top = y[i];
  }
  return {left, right, bottom, top, size: Math.max(right - left, top - bottom)};
}

// Gives link i the points from start[i] to start[i + 1] of x and y. Vertices count only between nodes of the file's
// placing, and straight links between the same two nodes are bowed apart.
function traceLinks(nodes, links, isPlaced) {
  const x = [], y = [], start = [0], straightCounts = new Map();
  const add = (pointX, pointY) => {
    x.push(pointX);
    y.push(pointY);
  };
  let vertex = 0;
  links.from.forEach((from, link) => {
    const to = links.to[link], count = isPlaced[from] && isPlaced[to] ? links.vertexCounts[link] : 0;
    add(nodes.x[from], nodes.y[from]);
    for (let k = vertex; k < vertex + count; k++) add(links.vertices[2 * k], links.vertices[2 * k + 1]);
    if (count === 0) {
      const a = Math.min(from, to), b = Math.max(from, to), pair = a * nodes.ids.length + b;
      const earlier = straightCounts.get(pair) ?? 0, bow = 0.15 * Math.ceil(earlier / 2) * (-1) ** earlier;
      straightCounts.set(pair, earlier + 1);
      if (earlier > 0)
        add((nodes.x[a] + nodes.x[b]) / 2 - bow * (nodes.y[b] - nodes.y[a]),
            (nodes.y[a] + nodes.y[b]) / 2 + bow * (nodes.x[b] - nodes.x[a]));
    }
    add(nodes.x[to], nodes.y[to]);
    start.push(x.length);
    vertex += links.vertexCounts[link];
  });
  Object.assign(links, {x: Float64Array.from(x), y: Float64Array.from(y), start: Int32Array.from(start)});
}

// Completes the report's geometry, and returns the number of nodes that it had to place.
function placeNetwork({nodes, links}) {
  // Some exporters put every node at one point.
  if (boundsOf(nodes.x, nodes.y).size === 0) {
    nodes.x.fill(NaN);
    nodes.y.fill(NaN);
  }
  const isPlaced = Array.from(nodes.x, x => !Number.isNaN(x));
  const missing = isPlaced.filter(placed => !placed).length;
  if (missing > 0) new Layout(nodes, links).run();
  traceLinks(nodes, links, isPlaced);
  return missing;
}
