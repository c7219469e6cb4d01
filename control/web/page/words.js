// Numbers, times and names as operators write them.

const numbers = new Intl.NumberFormat("en");
export const number = (value) => numbers.format(value);
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
export const percent = (share) => `${Math.floor(100 * share + 1e-4)}%`; // 100% is only what is full

export const now = () => Date.now() / 1000;
const two = (value) => String(value).padStart(2, "0");

export function duration(seconds) {
  const minutes = Math.floor(seconds / 60);
  const hours = Math.floor(minutes / 60);
  if (minutes < 1) return `${Math.max(0, Math.floor(seconds))}s`;
  if (hours < 1) return `${minutes}m`;
  return hours < 24 ? `${hours}h ${two(minutes % 60)}m` : `${Math.floor(hours / 24)}d ${hours % 24}h`;
}

export const limit = (job) => (job.time_limit ? duration(job.time_limit) : "none");

// In the browser's zone, with the date unless it is today's.
export function moment(time) {
  if (!time) return "";
  const date = new Date(time * 1000);
  const day = date.toDateString() === new Date().toDateString() ? "" : `${two(date.getMonth() + 1)}-${two(date.getDate())} `;
  return `${day}${two(date.getHours())}:${two(date.getMinutes())}`;
}

export const selector = (job) => `${job.id}.${job.step}`;
export const shortJob = (text) => text.replace(/\.0$/, "");
export const jobNumber = (job) => (job.steps > 1 ? selector(job) : `${job.id}`);
export const jobName = (job) => [job.name, job.steps > 1 && job.step_name].filter(Boolean).join(" · ");
export const spaced = (key) => key.replaceAll("_", " ");
export const axisName = (axis) => String.fromCharCode(65 + axis);
