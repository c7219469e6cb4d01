// The panel that describes the chosen job, block, reservation, layer or item of hardware.
import { choosing, unchoosing } from "./address.js";
import { axisColour } from "./colours.js";
import { byId, faint, html, show } from "./dom.js";
import { hiddenAxes, layOut, occupants } from "./floor.js";
import { axisName, counted, duration, jobName, jobNumber, limit, moment, number, shortJob, spaced } from "./words.js";

const MOST_LINKS = 60;
const LONGEST_FACT = 200;

function links(kind, names) {
  const link = (name) => [html("a", { href: choosing(kind, name) }, kind === "job" ? shortJob(name) : name), " "];
  const more = names.length - MOST_LINKS;
  return names.length > 0 && [names.slice(0, MOST_LINKS).map(link), more > 0 && faint(`and ${number(more)} more`)];
}

// A line would otherwise break at the hyphens in locations and options.
const unbroken = (text, separator) => text && text.split(separator).map((word) => [html("span", {}, word), " "]);
const places = (nodes) => (nodes.includes("[") ? nodes : unbroken(nodes, ","));

const occupantFields = () => [
  ["jobs there", links("job", occupants().map((owner) => owner.job).filter(Boolean))],
  ["blocks there", links("block", occupants().filter((owner) => !owner.job).map((owner) => owner.block))],
];

// A switch for each dimension, since all the cables of a large block are a thicket.
function cableSwitches(cables) {
  const axes = [...new Set(cables.map((cable) => cable.axis))].sort();
  return axes.length > 0 && axes.map((axis) =>
    html("label", { style: { color: axisColour(axis), accentColor: axisColour(axis) } },
      html("input", { type: "checkbox", value: axis, checked: !hiddenAxes.has(axis) && "" }),
      html("b", {}, axisName(axis)), ` ${cables.filter((cable) => cable.axis === axis).length}`));
}

function placeFields({ block, cables, passes }) {
  if (!block) return [];
  const isNews = ({ value }) => value !== block.nodes && value.length <= LONGEST_FACT;
  return [
    ["shape", block.shape && `${block.shape}, torus ${block.torus}`],
    ["cables", cableSwitches(cables)],
    ["pass-through", links("hardware", passes)],
    ["where", places(block.nodes)],
    ...block.facts.filter(isNews).map(({ key, value }) => [spaced(key), value]),
  ];
}

function waitFields(reason) {
  if (!reason) return [];
  return [
    [reason.promised ? "starts by" : "may start", moment(reason.expected_start)],
    ["jobs in the way", links("job", reason.jobs)],
    ["blocks", links("block", reason.blocks)],
    ["reservations", links("reservation", reason.reservations)],
    ["failed", links("hardware", reason.failed)],
    ["cables", links("hardware", reason.cables)],
    ["resources", reason.resources.join(" ")],
    ...reason.advice.map((advice) => ["advice", unbroken(advice.text, " ")]),
  ];
}

function describeJob(subject) {
  const { job, reason } = subject;
  const hasRun = job.start_time > 0 && job.end_time > 0;
  return [`Job ${jobNumber(job)}`, reason?.reason || job.reason, [
    ["name", jobName(job)],
    ["user", job.user],
    ["state", [job.state, job.start_time > 0 && !job.end_time && ` since ${moment(job.start_time)}`]],
    ["request", unbroken(job.request, " ")],
    ["size", job.partition && `${counted(job.node_count, "node")} of ${job.partition}`],
    ["class", job.class],
    ["time limit", limit(job)],
    ["submitted", moment(job.submit_time)],
    ["depends on", job.dependency],
    ["ended", moment(job.end_time)],
    ["ran", hasRun && duration(job.end_time - job.start_time)],
    ["where", hasRun && places(job.nodes)],
    ["exit status", job.exit_status?.toString()],
    ...waitFields(reason),
    ...placeFields(subject),
  ]];
}

function describeBlock(subject) {
  const { block } = subject;
  return [`Block ${block.name}`, "", [
    ["state", block.state],
    ["owner", block.owner],
    ["users", block.users.join(" ")],
    ["job", block.job && links("job", [block.job])],
    ["size", counted(block.node_count, "node")],
    ...placeFields(subject),
  ]];
}

const describeReservation = ({ reservation: booked }) => [`Reservation ${booked.name}`, "", [
  ["state", booked.maintenance ? `${booked.state}, for maintenance` : booked.state],
  ["time", `${moment(booked.start_time)} to ${moment(booked.end_time)}`],
  ["owner", booked.owner],
  ["for", [...booked.users, ...booked.groups].join(" ")],
  ["size", counted(booked.node_count, "node")],
  ["where", places(booked.nodes)],
  ...occupantFields(),
]];

const describeLayer = ({ layer }) => [`Layer of ${layer.resource}`, "", [
  ["where", places(layer.nodes)],
  ["mode", `${layer.mode}`],
  ["holds", layer.count < 0 ? "any amount" : number(layer.count)],
  ["base load", number(layer.base)],
  ["jobs take", number(layer.used)],
  ...occupantFields(),
]];

const describeItem = ({ item, faults }) => [item.location, item.reason, [
  ["kind", spaced(item.kind)],
  ["status", item.status],
  [item.peer ? "from" : "in", item.parent && links("hardware", [item.parent])],
  ["to", item.peer && links("hardware", [item.peer])],
  ["position", item.position],
  ["faults in it", links("hardware", faults.map((fault) => fault.location))],
  ...occupantFields(),
]];

const DESCRIBE = {
  job: describeJob,
  block: describeBlock,
  reservation: describeReservation,
  layer: describeLayer,
  hardware: describeItem,
};

// `subject` is the server's answer for `choice`, or its {refusal}.
export function showSubject(choice, subject) {
  const panel = byId("subject");
  panel.hidden = !choice;
  if (!choice) return;
  const [title, reason, fields] = subject.refusal ? ["Not found", subject.refusal, []] : DESCRIBE[choice.kind](subject);
  show(panel,
    html("h2", {}, html("span", {}, title), html("a", { href: unchoosing(), "aria-label": "Close" }, "✕")),
    reason && html("p", { class: "reason" }, reason),
    html("dl", {}, fields.map(([key, value]) => value && [html("dt", {}, key), html("dd", {}, value)])));
  panel.onchange = ({ target }) => {
    hiddenAxes[target.checked ? "delete" : "add"](Number(target.value));
    layOut();
  };
}
