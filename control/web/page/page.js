// Keeps the page up to date. It asks again every two seconds, less often if the answers are slow to come, and
// not at all while it is hidden, so that watching never takes much from the daemon.
import { address, choosing, chosen, go, setting, unchoosing } from "./address.js";
import { byId } from "./dom.js";
import { drawFloor, setFloor } from "./floor.js";
import { listName, showQueue } from "./queue.js";
import { showSite } from "./site.js";
import { showSubject } from "./subject.js";

const PAUSE = 2000;
const IDLE_PER_BUSY = 10;
const PATIENCE = 15000;

let round = 0; // answers to an earlier round are dropped
let timer;
let lastHeard;
let followed; // the choice whose partition has been turned to

// The server's answer, or {refusal} if it knows no such thing.
async function get(path, parameters) {
  const response = await fetch(`api/${path}?${new URLSearchParams(parameters)}`, { signal: AbortSignal.timeout(PATIENCE) });
  if (response.ok) return response.json();
  const text = (await response.text()).trim();
  if (response.status === 400) return { refusal: text };
  throw new Error(text);
}

async function need(path, parameters) {
  const answer = await get(path, parameters);
  if (answer.refusal) throw new Error(answer.refusal);
  return answer;
}

async function load(choice) {
  const site = await need("site", { partition: setting("partition"), resource: setting("resource") });
  const { partition } = site;
  const [queue, subject] = await Promise.all([
    need("queue", { partition, list: listName(), user: setting("user"), from: setting("from") }),
    choice && get(choice.kind, { partition, name: choice.name }),
  ]);
  return { site, queue, subject };
}

// The partition to turn to for a thing that is not on this floor.
function homeOf(subject, shown, partitions) {
  const named = (subject.job ?? subject.block ?? subject.reservation)?.partition;
  if (named) return partitions.find((each) => each.name === named);
  return subject.machine === shown.machine ? shown : partitions.find((each) => each.machine === subject.machine);
}

function render(choice, { site, queue, subject }) {
  const { partitions } = site.overview;
  const shown = partitions.find((each) => each.name === site.partition);
  const key = JSON.stringify(choice);
  if (key !== followed) {
    followed = key;
    byId("subject").parentNode.scrollTop = 0;
    const home = subject && homeOf(subject, shown, partitions);
    if (home && home !== shown) return location.replace(address({ partition: home.name, from: "" }));
  }
  const byLoad = site.resources.some((each) => each.name === setting("resource"));
  showSite(site, shown, byLoad);
  showQueue(site, queue);
  setFloor(site, byLoad);
  drawFloor(subject && homeOf(subject, shown, partitions)?.machine === shown.machine ? subject : undefined);
  showSubject(choice, subject);
}

function report(problem) {
  if (!problem) lastHeard = new Date().toLocaleTimeString("en-GB");
  const cause = problem?.name === "Error" ? problem.message : "tessera web does not answer";
  document.body.classList.toggle("stale", Boolean(problem));
  byId("pulse").textContent = !problem ? `live at ${lastHeard}` : `${lastHeard ? `As of ${lastHeard}: ` : ""}${cause}`;
}

async function refresh() {
  clearTimeout(timer);
  if (document.hidden) return;
  const [mine, began, choice] = [++round, performance.now(), chosen()];
  const outcome = await load(choice).catch((problem) => ({ problem }));
  if (mine !== round) return;
  timer = setTimeout(refresh, outcome.problem ? PAUSE : Math.max(PAUSE, IDLE_PER_BUSY * (performance.now() - began)));
  report(outcome.problem);
  if (!outcome.problem) render(choice, outcome);
}

async function find(name) {
  if (/^\d+(\.\d+)?$/.test(name)) return go(choosing("job", name));
  for (const kind of ["block", "reservation"]) {
    if (!(await get(kind, { name })).refusal) return go(choosing(kind, name));
  }
  go(choosing("hardware", name));
}

byId("find").onkeydown = ({ key, target }) => {
  if (key === "Enter" && target.value.trim()) find(target.value.trim()).catch(report);
};
document.onkeydown = ({ key }) => key === "Escape" ? go(unchoosing()) : undefined;
document.addEventListener("visibilitychange", refresh);
window.onhashchange = refresh;
refresh();
