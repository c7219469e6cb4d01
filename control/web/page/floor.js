// The floor on the page: zooming, scrolling, pointing and choosing.
import { choosing, go, unchoosing } from "./address.js";
import { blockColour } from "./colours.js";
import { byId, html, show } from "./dom.js";
import { overlay } from "./overlay.js";
import { paint } from "./paint.js";
import { PITCHES, arrange, cornerOf } from "./plan.js";
import { percent, shortJob } from "./words.js";

const MARGIN = 4;
const scroller = byId("scroller");
const tip = byId("tip");

// All that paint() and overlay() need. `cells` is by label, `units` by name, and `lit` the chosen units.
const scene = { panels: [], owners: [], faults: [], cells: new Map(), units: new Map(), hiddenAxes: new Set() };
let zoom = 0;

export const hiddenAxes = scene.hiddenAxes;

const allCells = () => scene.panels.flatMap((panel) => panel.cells);
const runAt = ({ cell, index }) => cell.runs.find((run) => index < run.first + run.count);

// The {job, block} of all that hold any of the chosen units.
export function occupants() {
  const units = [...(scene.lit ?? [])].map((name) => scene.units.get(name)).filter(Boolean);
  return [...new Set(units.map((unit) => scene.owners[runAt(unit).owner]))].filter(Boolean);
}

export function setFloor(site, byLoad) {
  if (site.partition !== scene.partition) zoom = 0;
  const { panels, owners } = site.floor;
  Object.assign(scene, { partition: site.partition, panels, owners, byLoad, faults: site.faults });
  for (const owner of owners) owner.colour = blockColour(owner.block);
  scene.cells.clear();
  scene.units.clear();
  for (const cell of allCells()) {
    cell.names = cell.units ? cell.units.split(" ") : [];
    cell.names.forEach((name, index) => scene.units.set(name, { cell, index }));
    cell.runs.reduce((first, run) => (run.first = first) + run.count, 0);
    scene.cells.set(cell.label, cell);
  }
}

// The units of the jobs and blocks that a waiting job is held up by.
function inTheWay({ jobs, blocks }) {
  const named = new Set([...jobs.map(shortJob), ...blocks]);
  const obstructs = (owner) => owner && (named.has(shortJob(owner.job)) || named.has(owner.block));
  return allCells().flatMap((cell) => cell.runs.filter((run) => obstructs(scene.owners[run.owner]))
    .flatMap((run) => cell.names.slice(run.first, run.first + run.count)));
}

// A new subject is scrolled into view.
export function drawFloor(subject) {
  const isNew = subject?.units !== scene.subject?.units;
  const lit = subject?.units ? subject.units.split(" ") : subject?.reason && inTheWay(subject.reason);
  scene.subject = subject;
  scene.lit = lit?.length ? new Set(lit) : undefined;
  layOut();
  if (isNew && scene.lit) reveal(scene.units.get(scene.lit.values().next().value));
}

export function layOut() {
  scene.plan = arrange(scene.panels, scroller.clientWidth, scroller.offsetHeight, zoom, MARGIN);
  byId("overlay").setAttribute("width", scene.plan.width);
  byId("overlay").setAttribute("height", scene.plan.height);
  byId("zoom-out").disabled = byId("zoom-fit").disabled = zoom === 0;
  byId("zoom-in").disabled = scene.plan.pitch === PITCHES.at(-1);
  show(byId("overlay"), overlay(scene));
  repaint();
}

const viewport = () =>
  ({ x: scroller.scrollLeft, y: scroller.scrollTop, width: scroller.clientWidth, height: scroller.clientHeight });

function repaint() {
  paint(byId("floor").querySelector("canvas"), scene, viewport());
}

function reveal(unit) {
  if (!unit) return;
  const [x, y] = cornerOf(unit.cell, unit.index, scene.plan.pitch);
  const view = viewport();
  const outside = x < view.x || x >= view.x + view.width || y < view.y || y >= view.y + view.height;
  if (outside) scroller.scrollTo(x - view.width / 2, y - view.height / 2);
}

// The chosen thing stays in view, or else what was in the middle.
function zoomTo(steps) {
  const middle = scroller.scrollTop + scroller.clientHeight / 2;
  const cell = allCells().find((each) => each.y + each.height >= middle);
  zoom = Math.max(0, steps);
  layOut();
  reveal(scene.units.get(scene.lit?.values().next().value) ?? (cell && { cell, index: 0 }));
}

function unitAt(event) {
  const box = byId("overlay").getBoundingClientRect();
  const [x, y] = [event.clientX - box.left, event.clientY - box.top];
  const holds = (area) => x >= area.x && x < area.x + area.width && y >= area.y && y < area.y + area.height;
  const cell = scene.plan?.panels.find(holds)?.strip.cells.find(holds);
  if (!cell) return;
  const steps = (pixels) => Math.floor(pixels / scene.plan.pitch);
  const index = steps(y - cell.y) * cell.columns + steps(x - cell.x);
  const run = runAt({ cell, index });
  return run && { cell, run, name: cell.names[index], owner: scene.owners[run.owner] };
}

function point(event) {
  const unit = event.type === "mousemove" ? unitAt(event) : undefined;
  if (scene.pointed !== unit?.cell.label) {
    scene.pointed = unit?.cell.label;
    show(byId("overlay"), overlay(scene));
  }
  tip.hidden = !unit;
  if (!unit) return;
  const { cell, run, name, owner } = unit;
  const lines = [
    owner ? `${owner.job ? `job ${shortJob(owner.job)}` : `block ${owner.block}`} of ${owner.user}` : run.state,
    run.state === "blocked" && "idle, but an exclusive job keeps others out",
    run.load !== undefined && `its layer is ${percent(run.load)} full`,
    scene.faults.find((item) => item.location === name || item.parent === name || item.location === cell.label)?.reason,
  ];
  show(tip, html("b", {}, name), cell.label && !name.startsWith(cell.label) && ` in ${cell.label}`,
    lines.map((line) => line && html("div", {}, line)));
  tip.style.left = `${Math.min(event.clientX + 14, window.innerWidth - tip.offsetWidth - 4)}px`;
  tip.style.top = `${event.clientY + 16}px`;
}

function choose(event) {
  const unit = unitAt(event);
  if (!unit) go(unchoosing());
  else if (!unit.owner) go(choosing("hardware", unit.name));
  else go(unit.owner.job ? choosing("job", unit.owner.job) : choosing("block", unit.owner.block));
}

scroller.onscroll = repaint;
scroller.onmousemove = scroller.onmouseleave = point;
scroller.onclick = choose;
byId("zoom-in").onclick = () => zoomTo(zoom + 2);
byId("zoom-out").onclick = () => zoomTo(zoom - 2);
byId("zoom-fit").onclick = () => zoomTo(0);
new ResizeObserver(layOut).observe(byId("floor"));
