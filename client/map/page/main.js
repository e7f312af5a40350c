// What the reader has chosen, and which parts of the page each choice redraws.
'use strict';

// The time that holds the column's worst value. Pressure counts where there are customers, as in the summary.
function worstTime(column, timeCount) {
  if (!column?.isSeries || !column.worse) return 0;
  const demand = column.group.input('base_demand'), sign = column.worse === 'low' ? -1 : 1;
  const rows = column.group.rows.filter(index => column.applies(index));
  const customers = rows.filter(index => demand?.value(index) > 0);
  let worst = -Infinity, found = 0;
  for (let time = 0; time < timeCount; time++) {
    for (const index of customers.length > 0 ? customers : rows)
      if (sign * column.size(index, time) > worst) [worst, found] = [sign * column.size(index, time), time];
  }
  return found;
}

class App {
  scales = {nodes: null, links: null};
  selection = null; // {group, index}
  charted = null;

  constructor(report) {
    this.report = report;
    const {nodes, links} = report, columns = [...nodes.results, ...links.results].filter(column => column.values);
    const first = columns.find(column => column.colours) ?? columns[0] ?? nodes.inputs[0];
    this.time = worstTime(first, report.times.length);

    showHeading(report);
    showWarnings(this);
    const facts = sortFacts(report);
    showFindings(facts.findings);
    showAbout(this, facts.conditions);
    showBenefit(report);
    showTanks(this);
    showPumps(this);
    showSolver(report, facts.solver);
    this.profile = new Profile(this);
    report.measure = measureMap(report);
    const placed = placeNetwork(report), all = placed === nodes.ids.length;
    if (placed > 0) {
      byId('map-note').textContent = all ? 'A schematic: the file has no coordinates.' :
        `Nodes without coordinates, placed by their links: ${countText(placed)} of ${countText(nodes.ids.length)}.`;
    }
    connectSearch(this);
    connectTimeline(this);
    connectExport(this);
    showTime(this);
    this.legend = new Legend(this);
    this.table = new Table(this);
    this.view = new MapView(this);
    if (links.results[0]?.isBlame) this.scales.links = new Scale(links.results[0]);
    this.colour(first?.group ?? nodes, first);
    for (const group of [nodes, links]) connectChooser(this, group);
    this.view.draw();
  }

  colour(group, column) {
    this.scales[group.name] = column ? new Scale(column) : null;
    this.charted = null;
    this.legend.rebuild();
    if (!this.table.group || (column && group.results.length > 0)) this.table.show(group, column);
    else this.table.drawRows();
    this.#repaint();
  }

  setLimit(column, worse, limit) {
    Object.assign(column, {worse, limit, verdicts: null});
    this.colour(column.group, column);
  }

  setTime(time) {
    this.time = time;
    showTime(this);
    this.table.update();
    this.profile.draw();
    this.#repaint();
  }

  select(selection) {
    this.selection = selection;
    showDetails(this);
    if (selection) document.querySelector('aside').scrollTop = 0;
    this.table.drawRows();
    this.view.refresh();
  }

  visit(selection) {
    this.select(selection);
    this.view.goTo(selection);
  }

  chart(column) {
    this.charted = column;
    showDetails(this);
  }

  describe({group, index}) {
    const column = this.scales[group.name]?.column ?? group.results[0], name = elementName(group, index);
    if (!column || Number.isNaN(column.value(index, this.time))) return name;
    return `${name}\n${column.label}: ${column.text(index, this.time)} ${column.unitOf(index)}`;
  }

  #layers(group) {
    const scale = this.scales[group.name];
    if (!scale) return [{colour: PLAIN_LINK, rank: -1, members: [...group.ids.keys()]}];
    const layers = scale.layers(this.time);
    this.legend.count(group, layers);
    return layers.sort((a, b) => a.rank - b.rank);
  }

  #repaint() {
    const {report: {nodes, links}, scales, time} = this;
    const flow = scales.links && links.results.find(column => column.signed);
    // Less than the table would show is no flow, and gets no arrow.
    const flowOf = link => flow.size(link, time) >= 0.5 * 10 ** -flow.decimals ? flow.value(link, time) : 0;
    this.view.show({
      layers: {nodes: this.#layers(nodes), links: this.#layers(links)},
      colourOf(group, index) {
        const scale = scales[group.name];
        return scale?.classes[scale.classOf(index, time)]?.colour ?? '#fff';
      },
      flowOf: flow ? flowOf : null,
    });
    showDetails(this);
  }
}

// Resolves to the App once the page is drawn.
const ready = readMessage(byId('data').textContent).then(message => new App(readReport(message)));
ready.catch(error => {
  byId('title').textContent = 'This report cannot be shown';
  byId('source').textContent = `The file is damaged, or the browser is older than 2023 (${error.message}).`;
  console.error(error);
});
