// The head and the ground along a path that the reader chooses, by the nodes that it is to pass.
'use strict';

class Profile {
  path = null; // {nodes, links}
  #stops = [];

  constructor(app) {
    const {nodes, links, network} = app.report, find = (group, name) => group.results.find(each => each.name === name && each.isSeries);
    Object.assign(this, {app, head: find(nodes, 'head'), flow: find(links, 'flow'), status: find(links, 'status')});
    if (!this.head || !nodes.input('elevation')) {
      this.head = null;
      return;
    }
    this.lengths = numbers(network.links.length).map(length => length || 0);
    this.meeting = nodes.ids.map(() => []);
    links.from.forEach((from, link) => [from, links.to[link]].forEach(node => this.meeting[node].push(link)));
    byId('profile').hidden = false;
    byId('profile-path').onchange = event => this.#read(event.target.value);
    byId('profile-clear').onclick = () => this.#choose([]);
    this.#suggest();
  }

  #beyond(link, node) {
    const {from, to} = this.app.report.links;
    return from[link] === node ? to[link] : from[link];
  }

  // To begin with: the main stream from a source to the customer with the lowest pressure.
  #suggest() {
    const {report: {nodes, links}, time} = this.app, ground = nodes.input('elevation');
    const height = node => this.head.value(node, time) - ground.value(node);
    const customers = nodes.rows.filter(node => nodes.input('base_demand')?.value(node) > 0 && !Number.isNaN(height(node)));
    if (customers.length === 0 || !this.flow) return this.#choose([]);
    const path = {nodes: [customers.reduce((a, b) => height(b) < height(a) ? b : a)], links: []}, seen = new Set();
    for (let node = path.nodes[0]; nodes.types[node] === 'junction' && !seen.has(node); node = path.nodes.at(-1)) {
      seen.add(node);
      const inflow = link => (links.to[link] === node ? 1 : -1) * this.flow.value(link, time) || 0;
      const feed = this.meeting[node].reduce((a, b) => inflow(b) > inflow(a) ? b : a, this.meeting[node][0]);
      if (!(inflow(feed) > 0)) break;
      path.links.push(feed);
      path.nodes.push(this.#beyond(feed, node));
    }
    this.#stops = [path.nodes.at(-1), path.nodes[0]];
    this.#show({nodes: path.nodes.reverse(), links: path.links.reverse()}, '');
  }

  // Dijkstra's search, with a list in falling order of distance for its queue. A closed link is the last resort.
  #shortest(start, goal) {
    const distances = new Map([[start, 0]]), arrivals = new Map(), queue = [[0, start]];
    const isClosed = link => this.status?.text(link, this.app.time) === 'closed';
    while (queue.length > 0 && queue.at(-1)[1] !== goal) {
      const [distance, node] = queue.pop();
      for (const link of distance > distances.get(node) ? [] : this.meeting[node]) {
        const next = this.#beyond(link, node), further = distance + this.lengths[link] + (isClosed(link) ? 1e9 : 0);
        if (further >= (distances.get(next) ?? Infinity)) continue;
        distances.set(next, further);
        arrivals.set(next, link);
        queue.splice(queue.findLastIndex(([other]) => other >= further) + 1, 0, [further, next]);
      }
    }
    if (!distances.has(goal)) return null;
    const links = [];
    for (let node = goal; node !== start; node = this.#beyond(links.at(-1), node)) links.push(arrivals.get(node));
    return links.reverse();
  }

  // An ID may hold a comma, but no semicolon.
  #read(text) {
    const {indexOf} = this.app.report.nodes;
    const split = (part, pattern) => indexOf.has(part.trim()) ? [part.trim()] : part.split(pattern).filter(Boolean);
    const ids = text.split(';').flatMap(part => split(part, ',')).flatMap(part => split(part, /\s+/));
    const unknown = ids.find(id => !indexOf.has(id));
    if (unknown === undefined) return this.#choose(ids.map(id => indexOf.get(id)));
    byId('profile-note').textContent = `No node has the ID ${unknown}.`;
  }

  add(node) {
    this.#choose([...this.#stops, node]);
    byId('profile').scrollIntoView({block: 'nearest'});
  }

  #choose(stops) {
    const {ids} = this.app.report.nodes, path = {nodes: stops.slice(0, 1), links: []};
    this.#stops = stops;
    for (const stop of stops.slice(1)) {
      const links = this.#shortest(path.nodes.at(-1), stop);
      if (!links) return this.#show(null, `No path joins ${ids[path.nodes.at(-1)]} and ${ids[stop]}.`);
      for (const link of links) {
        path.links.push(link);
        path.nodes.push(this.#beyond(link, path.nodes.at(-1)));
      }
    }
    this.#show(path, '');
  }

  #show(path, note) {
    const {ids} = this.app.report.nodes, stops = this.#stops.map(node => ids[node]);
    this.path = path?.links.length > 0 ? path : null;
    byId('profile-path').value = stops.join(stops.some(id => id.includes(',')) ? '; ' : ', ');
    byId('profile-note').textContent = note || 'Type two or more nodes, or click each on the map and add it.';
    byId('profile').classList.toggle('screen-only', !this.path);
    this.draw();
    this.app.view?.show(this.app.view.scene);
  }

  draw() {
    if (!this.path) return byId('profile-chart').replaceChildren();
    const {app, path} = this, {nodes, times, units} = app.report, x = [0];
    for (const link of path.links) x.push(x.at(-1) + this.lengths[link]);
    const ends = [path.nodes[0], path.nodes.at(-1)].map(node => nodes.ids[node]).join(' to ');
    byId('profile-chart').replaceChildren(
      drawChart({title: `Head and ground from ${ends} at ${clockText(times[app.time])} (${units.head})`, x,
                 y: path.nodes.map(node => this.head.value(node, app.time)),
                 ground: path.nodes.map(node => nodes.input('elevation').value(node)),
                 xLabel: `distance along the pipes (${units.head})`,
                 onPick: place => app.visit({group: nodes, index: path.nodes[place]})}),
      make('p', {className: 'note'}, 'The path is green on the map.'));
  }
}
