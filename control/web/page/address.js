// What the page shows is all in the fragment of its address, so Back works and a view can be passed on.

const KINDS = ["job", "block", "reservation", "layer", "hardware"];

const fragment = () => new URLSearchParams(location.hash.slice(1));

export const setting = (name) => fragment().get(name) ?? "";

// The {kind, name} of the chosen thing, if any.
export function chosen() {
  const kind = KINDS.find(setting);
  return kind && { kind, name: setting(kind) };
}

// The present address with these changes. An empty value takes a setting out.
export function address(changes) {
  const settings = fragment();
  for (const [name, value] of Object.entries(changes)) {
    if (value) settings.set(name, value);
    else settings.delete(name);
  }
  return `#${settings}`;
}

const NOTHING = Object.fromEntries(KINDS.map((kind) => [kind, ""]));
export const choosing = (kind, name) => address({ ...NOTHING, [kind]: name });
export const unchoosing = () => address(NOTHING);
export const onPartition = (partition) => address({ ...NOTHING, partition, resource: "", from: "" });

export function go(to) {
  location.hash = to;
}
