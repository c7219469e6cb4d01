// Lays a floor out: panels flow in lines, a panel is a grid of cells, and a cell a grid of square units.
// It knows no topology. It tries each pitch from the largest down, and a few shapes of cell, until all fits.

export const PITCHES = [2, 3, 4, 5, 6, 7, 8, 9, 10, 12, 14, 16, 18, 21, 24, 28, 32, 38, 44];
export const LINE = 14; // the height of a title or a label
const ASPECTS = [1, 2, 0.5, 4, 0.25, 16];
const TALLEST = 16; // rows of cells; a taller panel is folded into strips
const LETTER = 6.2;

const greatest = (list, measure) => list.reduce((most, each) => Math.max(most, measure(each)), 0);

function fold(panel, label) {
  const rows = greatest(panel.cells, (cell) => cell.row + 1);
  const columns = greatest(panel.cells, (cell) => cell.column + 1);
  const height = rows > Math.max(TALLEST, 2 * columns) ? Math.max(4, columns) : rows;
  const shared = { columns, rows: height, label, units: greatest(panel.cells, (cell) => cell.names.length) };
  const strips = [];
  for (const cell of panel.cells) {
    const index = Math.floor(cell.row / height);
    (strips[index] ??= { ...shared, title: index === 0 ? panel.title : "", cells: [] }).cells.push(cell);
  }
  return strips.filter(Boolean);
}

// Units across a cell: near the aspect, and leaving no ragged row if that can be had.
function across(units, aspect) {
  const ideal = Math.min(units, Math.max(1, Math.sqrt(units * aspect)));
  for (let off = 0; off <= ideal / 2; off++) {
    const even = [Math.round(ideal) - off, Math.round(ideal) + off].find((count) => units % count === 0);
    if (even) return even;
  }
  return Math.ceil(ideal);
}

function measure(strip, { pitch, aspect, labels }) {
  const columns = across(strip.units, aspect);
  const gap = strip.units === 1 && !labels ? 0 : Math.min(10, Math.ceil(pitch / 2.5));
  const head = labels && strip.label > 0 ? LINE : 0;
  const stepX = Math.max(columns * pitch, head && Math.ceil(strip.label)) + gap;
  const stepY = Math.ceil(strip.units / columns) * pitch + head + gap;
  return { strip, columns, head, stepX, stepY, width: strip.columns * stepX - gap, height: LINE + strip.rows * stepY - gap };
}

function flow(strips, style, room) {
  const gap = Math.min(22, 4 + Math.ceil(1.2 * style.pitch));
  const plan = { ...style, panels: [], width: 0, height: 0 };
  let [x, y] = [0, 0];
  for (const strip of strips) {
    const panel = measure(strip, style);
    if (x > 0 && x + panel.width > room) [x, y] = [0, plan.height + Math.ceil(gap / 2)];
    plan.panels.push(Object.assign(panel, { x, y }));
    plan.width = Math.max(plan.width, x + panel.width);
    plan.height = Math.max(plan.height, y + panel.height);
    x += panel.width + gap;
  }
  return plan;
}

// The plan with the largest units that needs no scrolling, or else the smallest plan.
function fit(strips, labels, width, height) {
  let plans;
  for (const pitch of [...PITCHES].reverse()) {
    plans = ASPECTS.map((aspect) => flow(strips, { pitch, aspect, labels }, width));
    const fitting = plans.find((plan) => plan.width <= width && plan.height <= height);
    if (fitting) return fitting;
  }
  return { ...plans[0], overflows: true };
}

// Gives each cell its x, y, width, height and columns, and returns the plan. `zoom` counts steps in PITCHES.
export function arrange(panels, width, height, zoom, margin) {
  const label = LETTER * greatest(panels, (panel) => greatest(panel.cells, (cell) => cell.label.length));
  const strips = panels.flatMap((panel) => fold(panel, label));
  const room = [width - 2 * margin, height - 2 * margin];
  const [bare, labelled] = [fit(strips, false, ...room), fit(strips, true, ...room)];
  let plan = !labelled.overflows && labelled.pitch >= Math.min(6, bare.pitch) ? labelled : bare;
  if (zoom > 0) {
    const pitch = PITCHES[Math.min(PITCHES.indexOf(plan.pitch) + zoom, PITCHES.length - 1)];
    plan = flow(strips, { pitch, aspect: plan.aspect, labels: plan.labels || pitch >= 9 }, room[0]);
  }
  const left = margin + Math.max(0, Math.floor((room[0] - plan.width) / 2));
  const top = margin + Math.max(0, Math.floor((room[1] - plan.height) / 2));
  for (const panel of plan.panels) {
    panel.x += left;
    panel.y += top;
    for (const cell of panel.strip.cells) {
      cell.columns = panel.columns;
      cell.x = panel.x + cell.column * panel.stepX;
      cell.y = panel.y + LINE + (cell.row % panel.strip.rows) * panel.stepY + panel.head;
      cell.width = Math.min(cell.names.length, panel.columns) * plan.pitch;
      cell.height = Math.ceil(cell.names.length / panel.columns) * plan.pitch;
    }
  }
  return { ...plan, width: plan.width + left + margin, height: plan.height + top + margin };
}

export const cornerOf = (cell, index, pitch) =>
  [cell.x + (index % cell.columns) * pitch, cell.y + Math.floor(index / cell.columns) * pitch];
