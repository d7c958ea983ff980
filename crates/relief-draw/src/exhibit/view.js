// The view's camera and controls. All text goes in as text, never as markup.

const RADIANS_PER_PIXEL = 0.007;
const FLIGHT_SECONDS = 0.6;
const MOST_MARKS = 12;

function make(parent, tag, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

function addSwatch(parent, color) {
  make(parent, "i", { className: "swatch" }).style.background = `rgb(${color})`;
}

function press(buttons, chosen) {
  buttons.forEach((button, index) => button.setAttribute("aria-pressed", index === chosen));
}

function decimal(value, decimals) {
  return value.toFixed(decimals).replace(/^-(?=[0.]*$)/, "").replace("-", "−");
}

class View {
  constructor(figure, scene, gl) {
    this.find = (selector) => figure.querySelector(selector);
    this.figure = figure;
    this.scene = scene;
    this.canvas = gl.canvas;
    this.painter = new Painter(gl, scene);
    this.time = scene.firstTime ?? scene.times[0] ?? 0;
    this.firstLooks = scene.parts.map(({ look }) => look);
    // All parts stay within this distance of the origin.
    const farthest = (part) => part.radius + Math.max(...part.poses.map(([x, y, z]) => Math.hypot(x, y, z)));
    this.reach = Math.max(...scene.parts.map(farthest));
    this.cutReach = Math.hypot(...scene.size) / 2;
    this.camera = this.home();
    this.addLayers();
    this.addParts();
    this.addTime();
    this.addFindings();
    this.listen();
    this.showLayer(0);
  }

  aspect() {
    return this.canvas.clientWidth / this.canvas.clientHeight || 4 / 3;
  }

  /** A camera has a centre, an orientation, and half the height that it sees. */
  home() {
    const [width, height] = this.scene.size;
    const half = 0.55 * Math.max(height, width / this.aspect());
    return { center: [0, 0, 0], orientation: this.scene.orientation, half };
  }

  axes() {
    return [[1, 0, 0], [0, 1, 0], [0, 0, 1]].map((axis) => turned(this.camera.orientation, axis));
  }

  /** The height before the camera's centre above which parts are cut away. */
  ceiling() {
    const share = this.find(".cut input").valueAsNumber;
    return share ? this.cutReach * (1 - 2 * share) - dot(this.camera.center, this.axes()[2]) : 4 * this.reach;
  }

  addLayers() {
    const scales = this.scene.scales.length > 1 ? this.scene.scales : [];
    this.layerButtons = scales.map((scale, layer) =>
      make(this.find(".layers"), "button", { textContent: scale.name, onclick: () => this.showLayer(layer) }));
  }

  showLayer(layer) {
    const scale = this.scene.scales[layer];
    const legend = this.find(".legend");
    this.painter.showLayer(layer);
    press(this.layerButtons, layer);
    legend.replaceChildren();
    if (scale) {
      make(legend, "b", { textContent: scale.title });
      const bar = make(legend, "div", { className: "bar" });
      const colors = scaleColors(scale);
      make(bar, "canvas", { width: colors.width, height: 1 }).getContext("2d").putImageData(colors, 0, 0);
      for (const [share, textContent] of scale.ticks) make(bar, "span", { textContent }).style.left = `${100 * share}%`;
      const absent = make(legend, "span", { className: "absent" });
      addSwatch(absent, this.scene.parts[0].color);
      absent.append(scale.absent);
    }
    for (const [color, text] of this.scene.key) {
      const entry = make(legend, "span", { className: "absent" });
      addSwatch(entry, color);
      entry.append(text);
    }
    this.redraw();
  }

  addParts() {
    for (const part of this.scene.parts.length > 1 ? this.scene.parts : []) {
      const row = make(this.find(".parts"), "label", { title: part.name });
      addSwatch(row, part.color);
      make(row, "span", { textContent: part.name });
      part.choice = make(row, "select", { onchange: () => this.setLook(part, part.choice.value) });
      for (const look of ["solid", "glass", "hidden"]) make(part.choice, "option", { textContent: look });
      part.choice.value = part.look;
    }
  }

  setLook(part, look) {
    part.look = look;
    if (part.choice) part.choice.value = look;
    this.redraw();
  }

  addTime() {
    const { times } = this.scene;
    if (times.length < 2) return;
    const slider = Object.assign(this.find(".time input"), { min: times[0], max: times.at(-1), step: "any" });
    this.find(".time").hidden = false;
    slider.oninput = () => this.setTime(slider.valueAsNumber, false);
    this.find(".time button").onclick = () => this.setTime(this.time, !this.playedAt);
    this.setTime(this.time, false);
  }

  setTime(time, isPlaying) {
    const { times } = this.scene;
    this.time = time;
    this.playedAt = isPlaying ? performance.now() : null;
    this.find(".time input").value = time;
    this.find(".time span").textContent = decimal(time, times.at(-1) - times[0] > 2 ? 2 : 3);
    this.find(".time button").textContent = isPlaying ? "Stop" : "Play";
    this.redraw();
  }

  addFindings() {
    const button = (parent, index, more) => make(parent, "button", { onclick: () => this.visit(index), ...more });
    this.rows = this.scene.findings.map(({ text }, index) =>
      button(this.find(".findings"), index, { textContent: `${index + 1}. ${text}` }));
    this.marks = this.scene.findings.map(({ text }, index) =>
      button(this.find(".stage"), index, { textContent: index + 1, title: text, className: "mark", tabIndex: -1 }));
  }

  /** Flies to a finding, or home, and cuts away whatever hides it. */
  visit(index) {
    const finding = this.scene.findings[index];
    this.chosen = index;
    press(this.rows, index);
    press(this.marks, index);
    this.find(".cut input").value = 0;
    let goal = this.home();
    if (finding) {
      goal = { center: finding.at, orientation: finding.orientation, half: Math.min(finding.radius, goal.half) };
      if (finding.time !== null) this.setTime(finding.time, false);
      for (const [nth, part] of finding.parts.length ? this.scene.parts.entries() : []) {
        this.setLook(part, finding.parts.includes(nth) ? "solid" : "glass");
      }
    } else if (this.scene.isGhosted) {
      this.scene.parts.forEach((part, nth) => this.setLook(part, this.firstLooks[nth]));
    }
    this.flight = { from: this.camera, goal, start: performance.now(), finding };
    this.redraw();
  }

  uncover({ at, radius }) {
    let clear = null;
    for (let hit = this.pick(at, Infinity); hit?.height > radius / 20; hit = this.pick(at, clear - radius / 1e3)) {
      clear = hit.height;
    }
    if (clear !== null) this.find(".cut input").value = (1 - (dot(at, this.axes()[2]) + clear / 2) / this.cutReach) / 2;
  }

  /** The first part with one of `looks` along the eye's axis through `point`, at most `ceiling` before that. */
  pick(point, ceiling, looks = ["solid"]) {
    let first = null;
    for (const part of this.scene.parts.filter(({ look }) => looks.includes(look))) {
      const { shift, turn } = poseAt(part, this.scene.times, this.time);
      const own = (vector) => turned(inverse(turn), vector);
      const hit = firstHit(part, own(plus(point, shift, -1)), this.axes().map(own), ceiling);
      if (hit && (!first || hit.height > first.height)) first = { ...hit, part };
    }
    return first;
  }

  /** The point under the pointer, at the depth of the camera's centre. */
  pointAt({ clientX, clientY }) {
    const { left, top, width, height } = this.canvas.getBoundingClientRect();
    const [right, up] = this.axes();
    const pixel = 2 * this.camera.half / height;
    const level = plus(this.camera.center, right, (clientX - left - width / 2) * pixel);
    return plus(level, up, (top + height / 2 - clientY) * pixel);
  }

  read(event) {
    const reading = this.find(".reading");
    const point = this.pointAt(event);
    let hit = this.pick(point, this.ceiling());
    if (this.scene.isGhosted) hit ??= this.pick(point, this.ceiling(), ["glass"]);
    reading.hidden = !hit;
    if (!hit) return;
    const scale = this.scene.scales[this.painter.layer];
    const values = hit.part.values[this.painter.layer];
    let heading = hit.part.name;
    if (values) {
      const blend = (slot) => dot(hit.weights, hit.vertices.map((vertex) => values[2 * vertex + slot]));
      const [sum, weight] = [0, 1].map(blend);
      heading = weight > 0.5 ? `${scale.name} ${decimal(sum / weight, scale.decimals)} ${scale.unit}` : scale.absent;
    }
    const decimals = Math.min(Math.max(Math.ceil(-Math.log10(hit.part.step * 10)), 0), 12);
    const place = plus(this.scene.origin, plus(point, this.axes()[2], hit.height));
    reading.replaceChildren();
    make(reading, "b", { textContent: heading.trim() });
    reading.append(place.map((length) => decimal(length, decimals)).join(", "));
    const { offsetX, offsetY } = event;
    const isRight = offsetX > this.canvas.clientWidth / 2;
    const isLow = offsetY > this.canvas.clientHeight - 80;
    reading.style.left = `${offsetX + (isRight ? -14 - reading.offsetWidth : 14)}px`;
    reading.style.top = `${offsetY + (isLow ? -14 - reading.offsetHeight : 14)}px`;
  }

  steer(change) {
    this.camera = { ...this.camera, ...change };
    this.flight = null;
    this.redraw();
  }

  turn(across, down) {
    const turn = [-down * RADIANS_PER_PIXEL / 2, -across * RADIANS_PER_PIXEL / 2, 0, 1];
    this.steer({ orientation: product(this.camera.orientation, turn) });
  }

  zoom(pivot, factor) {
    const half = Math.min(Math.max(this.camera.half / factor, this.cutReach / 1e4), 10 * this.reach);
    this.steer({ center: mix(pivot, this.camera.center, half / this.camera.half), half });
  }

  drag(event, last, other) {
    const pan = (share) => plus(this.camera.center, plus(this.pointAt(last), this.pointAt(event), -1), share);
    if (other) {
      const apart = (finger) => Math.hypot(finger.clientX - other.clientX, finger.clientY - other.clientY) + 1;
      this.zoom(this.pointAt(other), apart(event) / apart(last));
      this.steer({ center: pan(0.5) });
    } else if (event.shiftKey || event.buttons > 1) {
      this.steer({ center: pan(1) });
    } else {
      this.turn(event.clientX - last.clientX, event.clientY - last.clientY);
    }
  }

  listen() {
    const { canvas } = this;
    const held = new Map();
    canvas.onpointerdown = (event) => {
      held.set(event.pointerId, event);
      canvas.setPointerCapture(event.pointerId);
      this.read(event);
    };
    canvas.onpointermove = (event) => {
      const last = held.get(event.pointerId);
      if (!last) return this.read(event);
      held.set(event.pointerId, event);
      this.drag(event, last, [...held.values()].find((other) => other !== event));
    };
    canvas.onpointerup = canvas.onpointercancel = (event) => held.delete(event.pointerId);
    canvas.onmouseleave = () => (this.find(".reading").hidden = true);
    canvas.oncontextmenu = (event) => event.preventDefault();
    canvas.addEventListener("wheel", (event) => {
      event.preventDefault();
      // The view then turns about what was zoomed to.
      const point = this.pointAt(event);
      const pivot = plus(point, this.axes()[2], this.pick(point, this.ceiling())?.height ?? 0);
      this.zoom(pivot, Math.exp(-event.deltaY * (event.deltaMode ? 0.05 : 0.002)));
    }, { passive: false });
    canvas.onkeydown = (event) => {
      const turn = { ArrowLeft: [-25, 0], ArrowRight: [25, 0], ArrowUp: [0, -25], ArrowDown: [0, 25] }[event.key];
      const factor = { "+": 1.25, "=": 1.25, "-": 0.8 }[event.key];
      if (event.ctrlKey || event.metaKey || !(turn || factor)) return;
      event.preventDefault();
      if (turn) this.turn(...turn);
      else this.zoom(this.camera.center, factor);
    };
    this.find(".cut input").oninput = () => this.redraw();
    this.find(".home").onclick = () => this.visit(null);
    new ResizeObserver(() => this.redraw()).observe(canvas);
  }

  redraw() {
    this.find(".reading").hidden = true;
    this.figure.setAttribute("aria-busy", true);
    this.frame ??= requestAnimationFrame(() => this.draw());
  }

  advance() {
    const { times } = this.scene;
    if (this.playedAt) {
      // Times may be in any unit, so a motion takes from two to thirty seconds whatever they say.
      const span = times.at(-1) - times[0];
      const step = (performance.now() - this.playedAt) / 1e3 * span / Math.min(Math.max(span, 2), 30);
      this.setTime(times[0] + (this.time - times[0] + step) % span, true);
    }
    if (!this.flight) return;
    const { from, goal, start, finding } = this.flight;
    const elapsed = Math.min((performance.now() - start) / 1e3 / FLIGHT_SECONDS, 1);
    const share = elapsed * elapsed * (3 - 2 * elapsed);
    this.camera = {
      center: mix(from.center, goal.center, share),
      orientation: mixTurns(from.orientation, goal.orientation, share),
      half: from.half * (goal.half / from.half) ** share,
    };
    if (elapsed < 1) return this.redraw();
    this.flight = null;
    if (finding && finding.parts.length !== 1) this.uncover(finding);
  }

  /** Where a finding is now. On a ghost it goes with its first part. */
  placeNow({ at, time, parts }) {
    if (!this.scene.isGhosted || time === null) return at;
    const [then, now] = [time, this.time].map((moment) => poseAt(this.scene.parts[parts[0]], this.scene.times, moment));
    return plus(now.shift, turned(now.turn, turned(inverse(then.turn), plus(at, then.shift, -1))));
  }

  draw() {
    this.frame = null;
    this.advance();
    const { canvas, camera } = this;
    const width = Math.round(canvas.clientWidth * devicePixelRatio);
    const height = Math.round(canvas.clientHeight * devicePixelRatio);
    if (width && (canvas.width !== width || canvas.height !== height)) Object.assign(canvas, { width, height });
    const extent = [camera.half * this.aspect(), camera.half, 1.01 * this.reach + Math.hypot(...camera.center)];
    this.painter.draw(camera, extent, this.ceiling(), this.time);
    const axes = this.axes();
    this.scene.findings.forEach((finding, index) => {
      const at = this.placeNow(finding);
      const [x, y] = axes.map((axis, nth) => dot(axis, plus(at, camera.center, -1)) / extent[nth]);
      const facesEye = this.scene.isGhosted || dot(turned(finding.orientation, [0, 0, 1]), axes[2]) > 0;
      this.marks[index].hidden = index !== this.chosen && !(facesEye && index < MOST_MARKS);
      Object.assign(this.marks[index].style, { left: `${50 + 50 * x}%`, top: `${50 - 50 * y}%` });
    });
    this.figure.dataset.ready = "";
    this.figure.setAttribute("aria-busy", this.frame !== null);
  }
}

document.querySelectorAll(".view").forEach(async (figure) => {
  // The picture is kept between frames, so that it prints.
  const gl = figure.querySelector("canvas").getContext("webgl2", { preserveDrawingBuffer: true });
  if (!gl) return;
  const scene = JSON.parse(figure.dataset.scene);
  await decodeMeshes(scene, figure.dataset.meshes);
  figure.querySelector(".notice").hidden = true;
  if (scene.isThinned) figure.querySelector("figcaption").append(" This view is thinned; the figures are not.");
  new View(figure, scene, gl);
});
