// The map's camera, and the mouse, fingers and keys that move it. While a large network is on the move, its last
// picture is slid and stretched; it is drawn afresh once it rests.
'use strict';

const FRAME_MS = 12, REST_MS = 90;

class MapView {
  #picture = make('canvas');
  #pictureCamera = null;
  #drawMs = 0;
  #isStale = true;
  #frame = 0;
  #restTimer = 0;
  #pointers = new Map();
  #travel = 0;
  #isFitted = true;

  constructor(app) {
    Object.assign(this, {app, canvas: byId('map'), painter: new Painter(app.report), scene: null});
    this.camera = {x: 0, y: 0, scale: 1, width: 1, height: 1};
    this.#listen();
    this.#resize();
    new ResizeObserver(() => this.#resize()).observe(this.canvas);
  }

  #resize() {
    const {clientWidth: width, clientHeight: height} = this.canvas;
    if (!width || !height || matchMedia('print').matches) return; // paper gets the picture that is on the screen
    Object.assign(this.camera, {width, height});
    for (const canvas of [this.canvas, this.#picture]) {
      canvas.width = Math.round(width * devicePixelRatio);
      canvas.height = Math.round(height * devicePixelRatio);
    }
    if (this.#isFitted) this.fit();
    if (this.scene) this.draw();
  }

  show(scene) {
    this.scene = scene;
    this.#isStale = true;
    this.refresh();
  }

  refresh() {
    this.#frame ||= requestAnimationFrame(() => {
      this.#frame = 0;
      if (this.#isStale) this.draw();
      else this.#present();
    });
  }

  draw() {
    const begin = performance.now(), pen = this.#picture.getContext('2d', {alpha: false, willReadFrequently: true});
    this.#clear(pen);
    this.painter.project(this.camera);
    if (this.app.profile.path) this.painter.drawPath(pen, this.app.profile.path.links);
    this.painter.draw(pen, this.scene);
    pen.getImageData(0, 0, 1, 1); // drawing is put off until its pixels are needed, and would not be timed
    this.#drawMs = performance.now() - begin;
    this.#pictureCamera = {...this.camera};
    this.#isStale = false;
    this.#present();
  }

  #clear(pen) {
    const {width, height} = this.camera;
    pen.setTransform(this.canvas.width / width, 0, 0, this.canvas.height / height, 0, 0);
    pen.fillStyle = '#fff';
    pen.fillRect(0, 0, width, height);
  }

  #present() {
    const pen = this.canvas.getContext('2d', {alpha: false}), old = this.#pictureCamera;
    const {x, y, scale, width, height} = this.camera, stretch = scale / old.scale;
    this.#clear(pen);
    pen.drawImage(this.#picture, (old.x - x) * scale + width * (1 - stretch) / 2,
                  (y - old.y) * scale + height * (1 - stretch) / 2, width * stretch, height * stretch);
    this.painter.project(this.camera);
    if (this.app.selection) this.painter.drawSelection(pen, this.app.selection);
    this.scaleBar = drawScaleBar(pen, this.app.report, this.camera);
  }

  #move(change) {
    Object.assign(this.camera, change);
    this.#isFitted = false;
    clearTimeout(this.#restTimer);
    if (!this.scene) return;
    if (this.#drawMs < FRAME_MS) this.#isStale = true;
    else this.#restTimer = setTimeout(() => this.show(this.scene), REST_MS);
    this.refresh();
  }

  // A few nodes left at the origin of a projected map would shrink the rest to a dot, so they are left outside.
  fit() {
    const {nodes, links} = this.app.report, {width, height} = this.camera;
    const trim = values => values.slice().sort().subarray(values.length * 0.02, Math.ceil(values.length * 0.98));
    const whole = boundsOf([...nodes.x, ...links.x], [...nodes.y, ...links.y]);
    const core = boundsOf(trim(nodes.x), trim(nodes.y));
    const hasStrays = core.size > 0 && whole.size > 20 * core.size;
    const box = hasStrays ? core : whole, room = hasStrays ? 0.7 : 0.9, least = box.size / 100 || 1;
    this.fitScale = room * Math.min(width / Math.max(box.right - box.left, least),
                                    height / Math.max(box.top - box.bottom, least));
    this.leastScale = Math.min(this.fitScale, Math.min(width, height) / (whole.size || 1)) / 4;
    this.#move({x: (box.left + box.right) / 2, y: (box.bottom + box.top) / 2, scale: this.fitScale});
    this.#isFitted = true;
  }

  pan(dx, dy) {
    const {x, y, scale} = this.camera;
    this.#move({x: x - dx / scale, y: y + dy / scale});
  }

  // The point of the screen stays over the same place.
  zoom(factor, pointX = this.camera.width / 2, pointY = this.camera.height / 2) {
    const {x, y, scale: old, width, height} = this.camera;
    const scale = Math.min(Math.max(old * factor, this.leastScale), this.fitScale * 2e4), shift = 1 / old - 1 / scale;
    this.#move({x: x + (pointX - width / 2) * shift, y: y - (pointY - height / 2) * shift, scale});
  }

  // Comes near enough to tell the element from its neighbours.
  goTo({group, index}) {
    const [first, end] = group.start ? group.start.subarray(index, index + 2) : [index, index + 1];
    const box = boundsOf(group.x.subarray(first, end), group.y.subarray(first, end));
    const near = Math.max(this.camera.scale, 25 / this.painter.usualLength);
    if (this.#isFitted && near === this.camera.scale && this.#holds(box)) return;
    const scale = Math.min(near, 0.8 * Math.min(this.camera.width, this.camera.height) / box.size);
    this.#move({x: (box.left + box.right) / 2, y: (box.bottom + box.top) / 2, scale});
  }

  #holds(box) {
    const {x, y, scale, width, height} = this.camera;
    return Math.abs(box.left - x) * scale < width / 2 && Math.abs(box.top - y) * scale < height / 2;
  }

  #pointOf(event) {
    const frame = this.canvas.getBoundingClientRect();
    return [event.clientX - frame.left, event.clientY - frame.top];
  }

  #drag(event) {
    const [x, y] = this.#pointOf(event), [oldX, oldY] = this.#pointers.get(event.pointerId);
    const other = [...this.#pointers].find(([id]) => id !== event.pointerId)?.[1];
    this.#pointers.set(event.pointerId, [x, y]);
    this.#travel += Math.hypot(x - oldX, y - oldY);
    if (!other) return this.pan(x - oldX, y - oldY);
    const before = Math.hypot(oldX - other[0], oldY - other[1]);
    if (before > 0) this.zoom(Math.hypot(x - other[0], y - other[1]) / before, ...other);
  }

  #hover(event) {
    const [x, y] = this.#pointOf(event), found = this.painter.pick(x, y), tooltip = byId('tooltip');
    tooltip.hidden = !found;
    this.canvas.style.cursor = found ? 'pointer' : '';
    if (!found) return;
    tooltip.textContent = this.app.describe(found);
    tooltip.style.left = `${Math.max(Math.min(x + 14, this.camera.width - tooltip.offsetWidth), 0)}px`;
    tooltip.style.top = `${y > this.camera.height - 70 ? y - tooltip.offsetHeight - 8 : y + 14}px`;
  }

  #press(event) {
    const steps = {ArrowLeft: [60, 0], ArrowRight: [-60, 0], ArrowUp: [0, 60], ArrowDown: [0, -60]};
    const factors = {'+': 1.5, '=': 1.5, '-': 1 / 1.5};
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key in steps) this.pan(...steps[event.key]);
    else if (event.key in factors) this.zoom(factors[event.key]);
    else return;
    event.preventDefault();
  }

  #listen() {
    const {canvas} = this, hideTooltip = () => byId('tooltip').hidden = true;
    canvas.onpointerdown = event => {
      if (event.button !== 0) return;
      if (event.isTrusted) canvas.setPointerCapture(event.pointerId);
      if (this.#pointers.size === 0) this.#travel = 0;
      this.#pointers.set(event.pointerId, this.#pointOf(event));
      hideTooltip();
    };
    canvas.onpointermove = event => this.#pointers.has(event.pointerId) ? this.#drag(event) : this.#hover(event);
    canvas.onpointerup = event => {
      if (this.#pointers.delete(event.pointerId) && this.#travel < 5)
        this.app.select(this.painter.pick(...this.#pointOf(event)));
    };
    canvas.onpointercancel = event => this.#pointers.delete(event.pointerId);
    canvas.onpointerleave = hideTooltip;
    canvas.ondblclick = event => this.zoom(2, ...this.#pointOf(event));
    canvas.onkeydown = event => this.#press(event);
    canvas.addEventListener('wheel', event => {
      event.preventDefault();
      hideTooltip();
      this.zoom(2 ** (-event.deltaY / (event.deltaMode ? 9 : 300)), ...this.#pointOf(event));
    }, {passive: false});
    byId('zoom-in').onclick = () => this.zoom(1.6);
    byId('zoom-out').onclick = () => this.zoom(1 / 1.6);
    byId('zoom-fit').onclick = () => this.fit();
  }
}
