// Paints the visible part of a floor on a canvas, since 18,000 elements would make the page crawl.
import { COLOURS, loadColour } from "./colours.js";
import { LINE, cornerOf } from "./plan.js";
import { shortJob } from "./words.js";

const FAULTS = ["drained", "down"];
const FADED = 0.33;
const FONT = "system-ui, sans-serif";

function colourOf(run, owner, byLoad) {
  if (FAULTS.includes(run.state)) return COLOURS[run.state];
  if (byLoad) return run.load === undefined ? COLOURS.free : loadColour(run.load);
  return owner?.colour ?? COLOURS[run.state];
}

// Large units carry a sign as well, for those who cannot tell the colours apart.
function sign(pen, state, x, y, size) {
  const [near, far] = [size * 0.25, size * 0.75];
  const strokes = {
    down: [[near, near, far, far], [near, far, far, near]],
    drained: [[near, size / 2, far, size / 2]],
    blocked: [[near, far, far, near]],
    reserved: [[size / 2, near, size / 2, far]],
  }[state];
  if (!strokes) return;
  pen.beginPath();
  for (const [x1, y1, x2, y2] of strokes) {
    pen.moveTo(x + x1, y + y1);
    pen.lineTo(x + x2, y + y2);
  }
  pen.strokeStyle = "white";
  pen.lineWidth = Math.max(1, size / 10);
  pen.stroke();
}

// Writes the owner's number or name in the middle of a box, if it fits, on a patch of the owner's colour.
function caption(pen, owner, { x, y, width, height }) {
  const text = shortJob(owner.job) || owner.block;
  if (height < 12 || width < 20) return;
  const needed = pen.measureText(text).width;
  if (needed > width - 3) return;
  const patch = Math.min(width - 1, needed + 6);
  pen.fillStyle = owner.colour;
  pen.fillRect(x + (width - 1 - patch) / 2, y + (height - 13) / 2, patch, 12);
  pen.fillStyle = COLOURS.ink;
  pen.fillText(text, x + (width - 1) / 2, y + height / 2);
}

// The whole rows that a run has in its cell, or else its part of one row.
function boxOf(cell, run, pitch) {
  const [top, bottom] = [Math.ceil(run.first / cell.columns), Math.floor((run.first + run.count) / cell.columns)];
  const whole = bottom > top;
  const [x, y] = cornerOf(cell, whole ? top * cell.columns : run.first, pitch);
  const across = whole ? cell.columns : Math.min(run.count, cell.columns - (run.first % cell.columns));
  return { x, y, width: pitch * across, height: pitch * (whole ? bottom - top : 1) };
}

// Where cells are too small for a caption, a panel has one if it is all one owner's.
function captionPanel(pen, panel, { owners, byLoad, lit }) {
  const { cells } = panel.strip;
  const owner = cells[0].runs[0]?.owner;
  if (owner === undefined || byLoad || cells[0].width >= 20 || (lit && !lit.has(cells[0].names[0]))) return;
  if (cells.every((cell) => cell.runs.every((run) => run.owner === owner)))
    caption(pen, owners[owner], { ...panel, y: panel.y + LINE, height: panel.height - LINE });
}

function paintCell(pen, cell, { plan: { pitch }, owners, byLoad, lit }) {
  const size = pitch - (pitch >= 6 ? 1 : 0);
  const alphaOf = (index) => (!lit || lit.has(cell.names[index]) ? 1 : FADED);
  for (const run of cell.runs) {
    const owner = owners[run.owner];
    const isFault = FAULTS.includes(run.state);
    pen.fillStyle = colourOf(run, owner, byLoad);
    for (let index = run.first; index < run.first + run.count; index++) {
      const [x, y] = cornerOf(cell, index, pitch);
      const chosen = lit?.has(cell.names[index]);
      pen.globalAlpha = isFault ? 1 : alphaOf(index);
      if (lit && run.state === "free" && !byLoad) {
        pen.globalAlpha = chosen ? 1 : 0.6;
        pen.fillStyle = chosen ? "#9aa7b9" : COLOURS.free;
      }
      pen.fillRect(x, y, size, size);
      if (pitch >= 8 && (isFault || !byLoad)) sign(pen, run.state, x, y, size);
    }
    if (owner && !byLoad && alphaOf(run.first) === 1) caption(pen, owner, boxOf(cell, run, pitch));
  }
  pen.globalAlpha = 1;
}

// One small unit among thousands would be missed, so its whole cell is framed.
function frameFaults(pen, cell) {
  const worst = FAULTS.findLast((state) => cell.runs.some((run) => run.state === state));
  if (!worst) return;
  pen.strokeStyle = COLOURS[worst];
  pen.lineWidth = 2;
  pen.strokeRect(cell.x - 1, cell.y - 1, cell.width + 1, cell.height + 1);
}

// A panel that is too narrow for its title goes by its first cell.
const titleOf = (pen, { strip, width }) =>
  [strip.title, strip.cells[0].label].find((text) => text && pen.measureText(text).width <= width + 4) ?? "";

function write(pen, font, align) {
  Object.assign(pen, { font: `${font} ${FONT}`, textAlign: align, textBaseline: "middle" });
}

// `view` is the visible rectangle, in the plan's pixels.
export function paint(canvas, scene, view) {
  const scale = window.devicePixelRatio;
  canvas.width = Math.round(canvas.clientWidth * scale);
  canvas.height = Math.round(canvas.clientHeight * scale);
  const pen = canvas.getContext("2d");
  pen.setTransform(scale, 0, 0, scale, -view.x * scale, -view.y * scale);
  const visible = ({ x, y, width, height }) =>
    x < view.x + view.width && x + width > view.x && y - LINE < view.y + view.height && y + height > view.y;
  for (const panel of scene.plan.panels.filter(visible)) {
    const cells = panel.strip.cells.filter(visible);
    write(pen, panel.head ? "bold 11px" : "10px", "left");
    pen.fillStyle = panel.head ? COLOURS.ink : COLOURS.faint;
    pen.fillText(titleOf(pen, panel), panel.x, panel.y + LINE / 2);
    write(pen, "10px", "left");
    pen.fillStyle = COLOURS.faint;
    for (const cell of panel.head ? cells : []) pen.fillText(cell.label, cell.x, cell.y - LINE / 2 + 1, panel.stepX - 2);
    write(pen, "bold 10px", "center");
    for (const cell of cells) paintCell(pen, cell, scene);
    captionPanel(pen, panel, scene);
    for (const cell of scene.plan.pitch < 8 ? cells : []) frameFaults(pen, cell);
  }
}
