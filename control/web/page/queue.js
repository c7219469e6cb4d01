// The table of jobs: those that wait, run or have ended, a page at a time.
import { address, choosing, go, setting } from "./address.js";
import { blockColour } from "./colours.js";
import { byId, html, show, swatch } from "./dom.js";
import { duration, jobName, jobNumber, limit, moment, now, number, selector } from "./words.js";

const column = (title, width, value, isNumber) => ({ title, width, value, class: isNumber ? "number" : "" });
const prose = (text) => html("div", { class: "prose", title: text }, text);

const FIRST = [
  column("Job", "7em", (job) => [
    job.state === "running" && job.block && swatch(blockColour(job.block)),
    html("a", { href: choosing("job", selector(job)) }, jobNumber(job)),
  ]),
  column("Name", "13%", jobName),
  column("User", "6.5em", (job) => job.user),
  column("Nodes", "5.2em", (job) => (job.partition ? number(job.node_count) : "–"), true),
];
const COLUMNS = {
  waiting: [
    column("Limit", "5.5em", limit, true),
    column("Waited", "5.5em", (job) => duration(now() - job.submit_time), true),
    column("Starts", "7.5em", (job, why) => (job.state === "queued" ? moment(why?.expected_start) : job.state)),
    column("Reason", "", (job, why) => prose(why?.reason || job.reason)),
  ],
  running: [
    column("Limit", "5.5em", limit, true),
    column("Ran", "5.5em", (job) => duration(now() - job.start_time), true),
    column("Shape", "7.5em", (job) => job.shape),
    column("Where", "", (job) => job.nodes || "the front end"),
  ],
  ended: [
    column("Ran", "5.5em", (job) => (job.start_time ? duration(job.end_time - job.start_time) : "–"), true),
    column("Ended", "7.5em", (job) => moment(job.end_time), true),
    column("State", "7.5em", (job) => job.state),
    column("Reason", "", (job) => prose(job.reason || (job.exit_status ? `exit status ${job.exit_status}` : ""))),
  ],
};

const starts = []; // of the pages before this one

export const listName = () => (Object.hasOwn(COLUMNS, setting("list")) ? setting("list") : "waiting");

function tabs(site) {
  const tallies = site.overview.tallies.filter((tally) => [site.partition, ""].includes(tally.partition));
  const total = (running) =>
    number(tallies.reduce((sum, tally) => sum + ((tally.state === "running") === running ? tally.jobs : 0), 0));
  const tab = (list, title, count) =>
    html("a", { href: address({ list, from: "" }), "aria-current": list === listName() && "page" },
      title, count && html("small", {}, count));
  return [tab("waiting", "Waiting", total(false)), tab("running", "Running", total(true)), tab("ended", "Ended")];
}

function row(columns, job, why) {
  const cell = (each) => {
    const value = each.value(job, why);
    return html("td", { class: each.class, title: typeof value === "string" && value }, value);
  };
  const isChosen = [selector(job), jobNumber(job)].includes(setting("job"));
  return html("tr", { "data-job": selector(job), class: isChosen && "chosen" }, columns.map(cell));
}

export function showQueue(site, queue) {
  const columns = [...FIRST, ...COLUMNS[listName()]];
  const reasons = new Map(queue.reasons.map((why) => [selector(why), why]));
  const jobs = listName() === "ended" ? [...queue.jobs].reverse() : queue.jobs;
  const heading = (each) => html("th", { class: each.class, style: { width: each.width } }, each.title);
  show(byId("lists"), tabs(site));
  show(byId("jobs"),
    html("thead", {}, html("tr", {}, columns.map(heading))),
    html("tbody", {},
      jobs.map((job) => row(columns, job, reasons.get(selector(job)))),
      jobs.length === 0 && html("tr", {}, html("td", { class: "faint", colspan: columns.length }, "No jobs"))));

  if (document.activeElement !== byId("user")) byId("user").value = setting("user");
  if (!setting("from")) starts.length = 0;
  byId("earlier").disabled = !setting("from");
  byId("later").disabled = !queue.next;
  byId("later").onclick = () => {
    if (queue.next !== setting("from")) starts.push(setting("from"));
    turnTo(queue.next);
  };
}

function turnTo(from) {
  byId("jobs").parentNode.scrollTop = 0;
  go(address({ from }));
}

byId("earlier").onclick = () => turnTo(starts.pop());
byId("user").onchange = (event) => go(address({ user: event.target.value.trim(), from: "" }));
byId("jobs").onclick = (event) => {
  const job = event.target.closest("tr")?.dataset.job;
  if (job && getSelection().isCollapsed) go(choosing("job", job));
};
