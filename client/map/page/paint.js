// Draws the network on a canvas. Only what is in sight is drawn, a colour at a time.
'use strict';

const MAX_MARKS = 150;
const INK = '#1c2733', PLAIN_LINK = '#98a4b1', SELECTION = '#ff2fb3';

// Outlines in a square from -1 to 1.
const SYMBOLS = {
  reservoir: [[-1.2, -0.8], [1.2, -0.8], [0.6, 0.8], [-0.6, 0.8]],
  tank: [[-0.9, -0.9], [0.9, -0.9], [0.9, 0.9], [-0.9, 0.9]],
  pump: [[-0.8, -0.9], [1, 0], [-0.8, 0.9]],
  valve: [[-1, -0.7], [1, 0.7], [1, -0.7], [-1, 0.7]],
  marked: [[0, -1.4], [1.4, 0], [0, 1.4], [-1.4, 0]],
  arrow: [[-0.7, -0.7], [1, 0], [-0.7, 0.7]],
};

// The name of a type's symbol; null for junctions and pipes.
const symbolOf = type => ['junction', 'pipe', 'cv'].includes(type) ? null : type in SYMBOLS ? type : 'valve';

function drawSymbol(pen, name, {x, y, angle = 0}, size, fill, outline = INK) {
  const cos = size * Math.cos(angle), sin = size * Math.sin(angle);
  pen.beginPath();
  for (const [u, v] of SYMBOLS[name]) pen.lineTo(x + u * cos - v * sin, y + u * sin + v * cos);
  pen.closePath();
  Object.assign(pen, {fillStyle: fill, strokeStyle: outline, lineWidth: name === 'marked' ? 1.6 : 1.1});
  if (fill) pen.fill();
  if (outline) pen.stroke();
}

class Painter {
  constructor(report) {
    const {nodes, links} = report;
    Object.assign(this, {nodes, links});
    this.screen = Object.fromEntries([nodes, links].map(group =>
      [group.name, {x: new Float32Array(group.x.length), y: new Float32Array(group.x.length)}]));
    this.inSight = new Uint8Array(links.ids.length);
    this.special = Object.fromEntries([nodes, links].map(group =>
      [group.name, [...group.types.keys()].filter(index => symbolOf(group.types[index]))]));

    // Mains are drawn wider than service pipes.
    const diameter = links.input('diameter'), sizes = diameter?.sample() ?? [], usual = sizes[sizes.length >> 1];
    this.girth = Uint8Array.from(links.ids, (_, link) => {
      const ratio = diameter?.value(link) / usual;
      return ratio >= 2.4 ? 2 : ratio >= 1.4 ? 1 : 0;
    });
    const lengths = Float64Array.from(links.from, (from, link) =>
      Math.hypot(nodes.x[from] - nodes.x[links.to[link]], nodes.y[from] - nodes.y[links.to[link]]));
    const known = lengths.filter(length => length > 0).sort();
    this.usualLength = known[known.length >> 1] ?? 1;
  }

  // Finds where everything lies for a camera of {x, y, scale, width, height}.
  project(camera) {
    Object.assign(this, {width: camera.width, height: camera.height, spacing: this.usualLength * camera.scale});
    for (const group of [this.nodes, this.links]) {
      const {x, y} = this.screen[group.name];
      for (let i = 0; i < x.length; i++) {
        x[i] = (group.x[i] - camera.x) * camera.scale + camera.width / 2;
        y[i] = (camera.y - group.y[i]) * camera.scale + camera.height / 2;
      }
    }
    const {x, y} = this.screen.links, {start} = this.links;
    for (let link = 0; link < this.inSight.length; link++) {
      let sides = 15; // of the frame that every point is beyond
      for (let i = start[link]; i < start[link + 1]; i++) sides &= this.#sidesBeyond(x[i], y[i]);
      this.inSight[link] = sides === 0;
    }
    this.radius = Math.min(Math.max(0.55 * this.spacing ** 0.6, 1.2), 5.5);
    this.lineWidth = Math.min(Math.max(0.45 * this.spacing ** 0.35, 0.7), 2);
  }

  #sidesBeyond(x, y) {
    const margin = 12;
    return (x < -margin) | (x > this.width + margin) << 1 | (y < -margin) << 2 | (y > this.height + margin) << 3;
  }

  #nodePoint(node) {
    return {x: this.screen.nodes.x[node], y: this.screen.nodes.y[node]};
  }

  #nodeInSight(node) {
    return this.#sidesBeyond(this.screen.nodes.x[node], this.screen.nodes.y[node]) === 0;
  }

  // The middle of a link's longest stretch.
  #linkPoint(link) {
    const {x, y} = this.screen.links, {start} = this.links;
    let best = {length: -1};
    for (let i = start[link] + 1; i < start[link + 1]; i++) {
      const dx = x[i] - x[i - 1], dy = y[i] - y[i - 1], length = Math.hypot(dx, dy);
      if (length > best.length) best = {x: x[i] - dx / 2, y: y[i] - dy / 2, angle: Math.atan2(dy, dx), length};
    }
    return best;
  }

  // Browsers fill many short paths faster than one long one.
  #strokeLinks(pen, members, colour, width) {
    const {x, y} = this.screen.links, {start} = this.links;
    Object.assign(pen, {strokeStyle: colour, lineWidth: width});
    for (let first = 0; first < members.length; first += 16) {
      pen.beginPath();
      for (const link of members.slice(first, first + 16)) {
        pen.moveTo(x[start[link]], y[start[link]]);
        for (let i = start[link] + 1; i < start[link + 1]; i++) pen.lineTo(x[i], y[i]);
      }
      pen.stroke();
    }
  }

  #drawLinks(pen, layers) {
    for (const layer of layers) {
      const stress = layer.fails ? 1 : layer.emphasis ?? 0, base = layer.rank < 0 ? 1 : 1.4;
      for (const girth of [0, 1, 2]) {
        const members = layer.members.filter(link => this.inSight[link] && this.girth[link] === girth);
        this.#strokeLinks(pen, members, layer.colour, this.lineWidth * (base + 0.55 * girth) + 2.2 * stress);
      }
    }
  }

  #drawArrows(pen, layers, flowOf) {
    for (const layer of layers) {
      for (const link of layer.members) {
        if (!this.inSight[link] || symbolOf(this.links.types[link])) continue;
        const point = this.#linkPoint(link), flow = flowOf(link);
        if (point.length < 26 || !flow) continue;
        if (flow < 0) point.angle += Math.PI;
        drawSymbol(pen, 'arrow', point, 2.5 + 1.8 * this.lineWidth, layer.colour, null);
      }
    }
  }

  #drawJunctions(pen, layers) {
    const {x, y} = this.screen.nodes;
    for (const layer of layers) {
      const stress = layer.fails ? 1 : layer.emphasis ?? 0;
      const radius = layer.rank < 0 ? this.radius * 0.55 : this.radius + 1.3 * stress;
      if (layer.rank < 0 && radius < 1.2) continue;
      Object.assign(pen, {fillStyle: layer.colour, strokeStyle: layer.fails ? '#4a0508' : '#fff', lineWidth: 1});
      for (const node of layer.members) {
        if (!this.#nodeInSight(node)) continue;
        if (radius < 1.7) {
          pen.fillRect(x[node] - radius, y[node] - radius, 2 * radius, 2 * radius);
          continue;
        }
        pen.beginPath();
        pen.arc(x[node], y[node], radius, 0, 2 * Math.PI);
        pen.fill();
        if (radius > 3) pen.stroke();
      }
    }
  }

  #drawSymbols(pen, colourOf) {
    const size = Math.max(this.radius * 1.5, 4);
    for (const link of this.special.links) {
      const name = symbolOf(this.links.types[link]);
      // From afar, a town's valves would bury its pipes.
      if (!this.inSight[link] || (name === 'valve' && this.spacing < 12 && this.special.links.length > 200)) continue;
      const point = this.#linkPoint(link), room = point.length / 2 - this.radius;
      drawSymbol(pen, name, point, Math.min(size, Math.max(room, 4)), colourOf(this.links, link));
    }
    for (const node of this.special.nodes)
      drawSymbol(pen, this.nodes.types[node], this.#nodePoint(node), size, colourOf(this.nodes, node));
  }

  // Many marks would bury the colours, so they wait for a closer view.
  #drawMarks(pen) {
    const points = [...this.nodes.marked.filter(node => this.#nodeInSight(node)).map(node => this.#nodePoint(node)),
                    ...this.links.marked.filter(link => this.inSight[link]).map(link => this.#linkPoint(link))];
    if (points.length > MAX_MARKS) return;
    for (const {x, y} of points) drawSymbol(pen, 'marked', {x, y}, Math.max(this.radius * 1.5, 4) + 3, null);
  }

  // Tanks and reservoirs are named first, then junctions once there is room; none covers another.
  #drawNames(pen) {
    const seen = [...this.nodes.ids.keys()].filter(node => this.#nodeInSight(node)), boxes = [];
    const sources = this.special.nodes.filter(node => this.#nodeInSight(node));
    const isRoomy = seen.length <= 150 && this.spacing > 60;
    Object.assign(pen, {font: '11px system-ui, sans-serif', fillStyle: INK, strokeStyle: '#fff', lineWidth: 3});
    for (const node of [...sources.length <= 15 ? sources : [], ...isRoomy ? seen : []]) {
      const point = this.#nodePoint(node), id = this.nodes.ids[node];
      const {width} = pen.measureText(id), box = {x: point.x - width / 2, y: point.y - 1.5 * this.radius - 5, width};
      if (boxes.some(b => Math.abs(b.y - box.y) < 12 && b.x < box.x + box.width && box.x < b.x + b.width)) continue;
      boxes.push(box);
      pen.strokeText(id, box.x, box.y);
      pen.fillText(id, box.x, box.y);
    }
  }

  // The scene has `layers` by group in drawing order, colourOf(group, index), and flowOf(link) or null.
  draw(pen, scene) {
    Object.assign(pen, {lineJoin: 'round', lineCap: this.spacing > 12 ? 'round' : 'butt'});
    this.#drawLinks(pen, scene.layers.links);
    if (scene.flowOf && this.spacing > 12) this.#drawArrows(pen, scene.layers.links, scene.flowOf);
    this.#drawJunctions(pen, scene.layers.nodes.filter(layer => !layer.fails));
    this.#drawSymbols(pen, scene.colourOf);
    this.#drawJunctions(pen, scene.layers.nodes.filter(layer => layer.fails));
    this.#drawMarks(pen);
    this.#drawNames(pen);
  }

  drawPath(pen, links) {
    Object.assign(pen, {lineJoin: 'round', lineCap: 'round'});
    this.#strokeLinks(pen, links, '#b5e6bd', 11);
  }

  drawSelection(pen, {group, index}) {
    if (group === this.links) this.#strokeLinks(pen, [index], `${SELECTION}66`, 11);
    const {x, y} = group === this.links ? this.#linkPoint(index) : this.#nodePoint(index);
    Object.assign(pen, {strokeStyle: SELECTION, lineWidth: 2.5});
    pen.beginPath();
    pen.arc(x, y, 12, 0, 2 * Math.PI);
    pen.stroke();
  }

  // The element under a point of the screen, or null. A node wins over the links that meet at it.
  pick(pointX, pointY) {
    let best = null, reach = 8;
    const offer = (group, index, dx, dy, bonus) => {
      const distance = Math.sqrt(dx * dx + dy * dy) - bonus;
      if (distance < reach) [best, reach] = [{group, index}, distance];
    };
    const {nodes, links: {x, y}} = this.screen, {start} = this.links;
    for (let node = 0; node < nodes.x.length; node++)
      offer(this.nodes, node, nodes.x[node] - pointX, nodes.y[node] - pointY, this.radius + 1);
    for (let link = 0; link < this.inSight.length; link++) {
      for (let i = start[link] + 1; this.inSight[link] && i < start[link + 1]; i++) {
        const dx = x[i] - x[i - 1], dy = y[i] - y[i - 1], toX = pointX - x[i - 1], toY = pointY - y[i - 1];
        const along = Math.min(Math.max((toX * dx + toY * dy) / (dx * dx + dy * dy || 1), 0), 1);
        offer(this.links, link, toX - along * dx, toY - along * dy, 0);
      }
    }
    return best;
  }
}
