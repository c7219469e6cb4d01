// What surrounds the floor: the partitions, the totals, and the lists at the side.
import { address, choosing, go, onPartition, setting } from "./address.js";
import { COLOURS, STATES, blockColour, faultColour, loadColour } from "./colours.js";
import { byId, faint, html, show, swatch } from "./dom.js";
import { counted, moment, number, percent, shortJob, spaced } from "./words.js";

const drawnAs = (state) => (["mixed", "draining"].includes(state) ? "busy" : state);
const nodesIn = (partition, state) =>
  partition.states.reduce((sum, each) => sum + (drawnAs(each.state) === state ? each.count : 0), 0);
const busyShare = (partition) => percent(nodesIn(partition, "busy") / Math.max(1, partition.node_count));
const rest = (text) => html("span", { class: "rest faint", title: text }, text);
const row = (href, ...parts) => html(href ? "a" : "div", { class: "row", href }, parts);

function tab(partition, isShown) {
  return html("a", { href: onPartition(partition.name), "aria-current": isShown && "page" },
    nodesIn(partition, "down") > 0 && swatch(COLOURS.down), partition.name, html("small", {}, busyShare(partition)));
}

function summary(partition) {
  const figure = (value, text) => html("span", {}, html("b", {}, value), " ", faint(text));
  return [
    figure(number(partition.node_count), `nodes, ${partition.kind}`),
    figure(busyShare(partition), "busy"),
    figure(number(partition.largest_job), "nodes in the largest job that fits now"),
    figure(number(partition.running_jobs), "running"),
    figure(number(partition.waiting_jobs), "waiting"),
  ];
}

function legend(partition, byLoad) {
  const key = (colour, ...text) => html("span", {}, swatch(colour), text);
  const state = (name) =>
    nodesIn(partition, name) > 0 && key(COLOURS[name], `${name} `, faint(number(nodesIn(partition, name))));
  if (!byLoad) return STATES.map(state);
  const loads = [0, 0.25, 0.5, 0.75, 0.95].map((load) => key(loadColour(load), percent(load)));
  return [loads, key(loadColour(1), "full"), key(COLOURS.free, "in no layer"), state("drained"), state("down")];
}

function colourings(resources) {
  const select = byId("colouring");
  show(select, html("option", { value: "" }, "Colour by job"),
    resources.map(({ name }) => html("option", { value: name }, `Colour by ${name}`)));
  select.hidden = resources.length === 0;
  const index = 1 + resources.findIndex(({ name }) => name === setting("resource"));
  if (select.selectedIndex !== index) select.selectedIndex = index;
}

function list(id, title, rows, total = rows.length) {
  byId(id).hidden = rows.length === 0;
  const count = total > rows.length ? `${rows.length} of ${number(total)}` : total > 0 && number(total);
  show(byId(id), html("h2", {}, title, faint(count)), html("div", { class: "list" }, rows));
}

function fault(item) {
  return row(choosing("hardware", item.location), swatch(faultColour(item)), html("span", {}, item.location),
    rest(item.reason ? `${item.status}: ${item.reason}` : `${spaced(item.kind)}, ${item.status}`));
}

function layer({ index, layer: { nodes, count, base, used }, load }) {
  const bar = html("span", { style: { width: percent(Math.min(1, load)), background: loadColour(load) } });
  return row(choosing("layer", `${index}`), html("span", { class: "rest", title: nodes }, nodes),
    faint(`${number(base + used)} / ${count < 0 ? "∞" : number(count)}`), html("span", { class: "bar" }, bar));
}

function resource({ name, layers, layer_count: count, full_layers: full }) {
  const note = `${counted(count, "layer")}${full ? `, ${number(full)} full` : ""}`;
  return [html("h2", {}, html("span", {}, name), faint(note)), layers.map(layer)];
}

function reservation(each) {
  return row(choosing("reservation", each.name), swatch(COLOURS.reserved), html("span", {}, each.name),
    rest(`${counted(each.node_count, "node")}, ${moment(each.start_time)} to ${moment(each.end_time)}`));
}

function block({ name, state, node_count: nodes }) {
  return row(choosing("block", name), swatch(state === "free" ? COLOURS.free : blockColour(name)),
    html("span", {}, name), rest(`${counted(nodes, "node")}, ${state}`));
}

function event({ time, kind, subject, text }) {
  const href = ["job", "block", "hardware", "reservation"].includes(kind) && choosing(kind, subject);
  return row(href, faint(moment(time)), html("span", {}, kind === "job" ? `job ${shortJob(subject)}` : subject), rest(text));
}

export function showSite(site, partition, byLoad) {
  document.title = `${site.partition} · Tessera`;
  show(byId("partitions"), site.overview.partitions.map((each) => tab(each, each === partition)));
  show(byId("summary"), summary(partition));
  show(byId("legend"), legend(partition, byLoad));
  colourings(site.resources);
  list("faults", "Faults", site.faults.map(fault), site.fault_count);
  byId("resources").hidden = site.resources.length === 0;
  show(byId("resources"), site.resources.map(resource));
  list("reservations", "Reservations", site.reservations.map(reservation));
  list("blocks", "Blocks", site.blocks.map(block), site.block_count);
  list("events", "Events", site.events.map(event).reverse(), 0);
}

byId("colouring").onchange = ({ target }) => go(address({ resource: target.value }));
