// The choosers of colour, the search box and the time slider.
'use strict';

const MAX_MATCHES = 10;

function connectChooser(app, group) {
  const select = byId(`colour-${group.name}`);
  const results = group.results.filter(column => column.values), columns = [null, ...results, ...group.inputs];
  const options = list => list.map(column =>
    make('option', {selected: column === app.scales[group.name]?.column}, columnTitle(column)));
  select.append(make('option', {}, 'Plain'), ...options(results),
                make('optgroup', {label: app.report.scenario_file ? 'From the file and the scenario' : 'From the file'}, ...options(group.inputs)));
  select.onchange = () => app.colour(group, columns[select.selectedIndex]);
}

// Whole IDs come first, then those that start with the text, then those that hold it.
function findElements(report, text) {
  const wanted = text.toLowerCase(), tiers = [[], [], [], []];
  for (const group of [report.nodes, report.links]) {
    group.ids.forEach((id, index) => {
      const at = id.toLowerCase().indexOf(wanted);
      if (at >= 0) tiers[id === text ? 0 : id.length === text.length ? 1 : at === 0 ? 2 : 3].push({group, index});
    });
  }
  return tiers.flat();
}

function connectSearch(app) {
  const input = byId('search'), list = byId('matches');
  const note = text => make('div', {className: 'note'}, text);
  input.oninput = input.onfocus = () => {
    const text = input.value.trim(), found = text ? findElements(app.report, text) : [];
    list.hidden = !text;
    list.replaceChildren(...found.slice(0, MAX_MATCHES).map(match => make('button', {onclick() {
      list.hidden = true;
      app.visit(match);
    }}, elementName(match.group, match.index))));
    if (found.length === 0) list.append(note('No node or link has that ID'));
    if (found.length > MAX_MATCHES) list.append(note(`and ${countText(found.length - MAX_MATCHES)} more`));
  };
  input.onkeydown = event => {
    if (event.key === 'Enter') list.querySelector('button')?.click();
  };
  document.addEventListener('pointerdown', event => list.hidden ||= !byId('finder').contains(event.target));
}

function showTime(app) {
  const {times, network} = app.report, elapsed = times[app.time], start = network.options?.start_clock ?? 0;
  if (elapsed === undefined) return;
  const clock = start + elapsed, day = Math.floor(clock / 86400) + 1;
  byId('time').value = app.time;
  byId('time-text').textContent =
    clockText(elapsed) + (start > 0 || day > 1 ? ` (day ${day}, ${clockText(clock % 86400)})` : '');
}

function connectTimeline(app) {
  const {times, run_time_count: runTimeCount} = app.report, slider = byId('time'), button = byId('play');
  byId('timeline').hidden = runTimeCount < 2;
  slider.max = times.length - 1;
  slider.oninput = () => app.setTime(slider.valueAsNumber);
  if (times.length < runTimeCount) {
    byId('thinned').textContent = `To keep this file small, it holds ${countText(times.length)} of the ` +
      `${countText(runTimeCount)} reported times. Columns of lowest and highest values cover them all.`;
  }
  let timer = 0;
  const advance = () => {
    app.setTime((app.time + 1) % times.length);
    timer = setTimeout(advance, Math.min(Math.max(10000 / times.length, 60), 400));
  };
  button.onclick = () => {
    const wasPlaying = timer !== 0;
    clearTimeout(timer);
    timer = 0;
    button.textContent = wasPlaying ? 'Play' : 'Pause';
    if (!wasPlaying) advance();
  };
}
