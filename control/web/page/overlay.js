// What is drawn over the floor: broken cables, and the chosen thing's cables, pass-through and outline.
import { axisColour } from "./colours.js";
import { svg } from "./dom.js";
import { cornerOf } from "./plan.js";

const MANY_CABLES = 40;
const FEW_UNITS = 8; // so few are ringed, or they could not be found

// Each axis has its own port on a cell, and a cable bows to its right, so two between the same cells stay apart.
function curve(from, to, axis) {
  const port = (cell) => [
    cell.x + cell.width * (axis === undefined ? 0.5 : [0.2, 0.8, 0.2, 0.8][axis % 4]),
    cell.y + cell.height * (axis === undefined ? 0.5 : [0.2, 0.2, 0.8, 0.8][axis % 4]),
  ];
  const [[x1, y1], [x2, y2]] = [port(from), port(to)];
  const length = Math.hypot(x2 - x1, y2 - y1) || 1;
  const bow = Math.min(0.22, 44 / length);
  const dot = (x, y) => `M${x - 1.5} ${y}a1.5 1.5 0 1 0 3 0a1.5 1.5 0 1 0 -3 0`;
  const pull = [(x1 + x2) / 2 - (y2 - y1) * bow, (y1 + y2) / 2 + (x2 - x1) * bow];
  return `M${x1} ${y1}Q${pull} ${x2} ${y2}${dot(x1, y1)}${dot(x2, y2)}`;
}

function cable(cells, { name, from, to, axis }, look) {
  if (!cells.has(from) || !cells.has(to)) return;
  return svg("path", { ...look, "data-name": name, d: curve(cells.get(from), cells.get(to), axis) });
}

function passage(cell) {
  const box = { x: cell.x - 2, y: cell.y - 2, width: cell.width + 3, height: cell.height + 3, rx: 3 };
  return [
    svg("rect", { class: "pass", "data-name": cell.label, ...box }),
    cell.width >= 70 && svg("text", { x: cell.x + cell.width / 2, y: cell.y + cell.height / 2 + 3 }, "pass-through"),
  ];
}

function ring({ cell, index }, pitch) {
  const [x, y] = cornerOf(cell, index, pitch);
  const reach = pitch < 8 ? 3 : 1;
  const side = pitch - 1 + 2 * reach;
  return svg("rect", { class: "ring", x: x - reach, y: y - reach, width: side, height: side, rx: reach });
}

// While the pointer is on a cell that has cables, the others step back.
function chosenCables({ cells, subject, hiddenAxes, pointed }) {
  const shown = (subject?.cables ?? []).filter((each) => !hiddenAxes.has(each.axis));
  const isPointed = (each) => each.from === pointed || each.to === pointed;
  const usual = shown.some(isPointed) ? "cable away" : shown.length > MANY_CABLES ? "cable thin" : "cable";
  return shown.map((each) =>
    cable(cells, each, { class: isPointed(each) ? "cable" : usual, stroke: axisColour(each.axis) }));
}

export function overlay(scene) {
  const { plan, cells, units, faults, subject, lit } = scene;
  const broken = faults.map((item) => ({ name: item.location, from: item.parent, to: item.peer }));
  const few = lit?.size <= FEW_UNITS ? [...lit].filter((name) => units.has(name)) : [];
  return [
    chosenCables(scene),
    broken.map((each) => cable(cells, each, { class: "cable broken" })),
    (subject?.passes ?? []).map((label) => cells.has(label) && passage(cells.get(label))),
    few.map((name) => ring(units.get(name), plan.pitch)),
  ];
}
