const style = getComputedStyle(document.documentElement);

export const STATES = ["free", "busy", "blocked", "reserved", "drained", "down"];
export const COLOURS = Object.fromEntries(
  [...STATES, "ink", "faint", "line"].map((name) => [name, style.getPropertyValue(`--${name}`).trim()]),
);

// A job keeps its colour while it runs, and jobs with neighbouring numbers get distant ones.
export function blockColour(block) {
  const seed = Number(block.match(/\d+/g)?.reduce((sum, digits) => sum + (digits % 1e6), 0) ?? 0) +
    [...block.replace(/\d/g, "")].reduce((sum, letter) => sum + letter.codePointAt(0), 0);
  const hue = 115 + 205 * ((seed * 0.618034) % 1);
  return `oklch(${[0.63, 0.81, 0.72][seed % 3]} 0.115 ${hue.toFixed()})`;
}

// From pale to deep blue, and a full layer stands apart.
export const loadColour = (load) =>
  load >= 1 ? "#4b1170" : `oklch(${0.95 - 0.45 * load} ${0.04 + 0.1 * load} ${190 + 70 * load})`;

export const faultColour = (item) => (["drained", "failure"].includes(item.status) ? COLOURS.drained : COLOURS.down);

const AXES = ["#111111", "#c2187a", "#0a3fd1", "#8a5a00", "#0b6b34"];
export const axisColour = (axis) => AXES[axis % AXES.length];
