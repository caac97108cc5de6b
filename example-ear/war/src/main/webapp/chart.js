// Draws the recent samples of Stats: stacked areas, and a dot wherever connections closed.

export const WINDOW_MS = 30_000;

const REASONS = ["maxIdleClosed", "maxIdleTimeClosed", "maxLifetimeClosed", "brokenClosed", "serverClosed"];
/** A limit above this is drawn along the top, since room for it would flatten the rest. */
const HIGHEST_LIMIT_TO_SCALE = 63;

const [LEFT, TOP, BOTTOM, DOTS, LABELS] = [50, 16, 186, 204, 230];

function shape(name, attributes, text = "") {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  Object.entries(attributes).forEach(([key, value]) => element.setAttribute(key, value));
  element.textContent = text;
  return element;
}

export function draw(svg, samples) {
  // In pixels, since a scaled drawing would shrink its labels on a phone.
  const right = svg.clientWidth - 12;
  const latest = samples.at(-1);
  const peak = Math.max(12, ...samples.map((s) => Math.max(s.open + s.waiting, Math.min(s.maxOpen, HIGHEST_LIMIT_TO_SCALE))));
  const step = 4 * Math.ceil((peak + 1) / 16);
  const span = Math.max(WINDOW_MS / 3, latest.time - samples[0].time);
  const x = (time) => right - ((latest.time - time) / span) * (right - LEFT);
  const y = (count) => BOTTOM - Math.min(1, count / (4 * step)) * (BOTTOM - TOP);
  const points = (count) => samples.map((s) => `${x(s.time)},${y(count(s))}`);
  const area = (series, low, high) =>
    shape("polygon", { class: series, points: [...points(high), ...points(low).reverse()].join(" ") });
  const label = (text, x, y, anchor = "end") => shape("text", { x, y, "text-anchor": anchor }, text);

  const grid = [0, 1, 2, 3, 4].flatMap((i) => [
    shape("line", { x1: LEFT, x2: right, y1: y(i * step), y2: y(i * step) }),
    label(i * step, LEFT - 8, y(i * step) + 4),
  ]);
  const capped = samples.slice(samples.findLastIndex((s) => s.maxOpen === 0) + 1);
  const limit = capped.length === 0 ? [] : [
    shape("polyline", { class: "limit", points: capped.map((s) => `${x(s.time)},${y(s.maxOpen)}`).join(" ") }),
    label(`maxOpenConns ${latest.isMaxOpenAuto ? "auto, " : ""}${latest.maxOpen}`, right - 4, Math.max(TOP - 3, y(latest.maxOpen) - 6)),
  ];
  const closings = samples.slice(1).flatMap((sample, i) =>
    REASONS.filter((reason) => sample[reason] > samples[i][reason]).map((reason) => {
      const r = Math.min(11, 2 + 2 * Math.sqrt(sample[reason] - samples[i][reason]));
      return shape("circle", { class: reason, cx: x(sample.time), cy: DOTS, r });
    }));

  svg.replaceChildren(
    ...grid,
    area("inUse", () => 0, (s) => s.inUse),
    area("idle", (s) => s.inUse, (s) => s.open),
    area("waiting", (s) => s.open, (s) => s.open + s.waiting),
    ...limit,
    shape("polyline", { class: "open", points: points((s) => s.open).join(" ") }),
    ...closings,
    label("closed", LEFT - 8, DOTS + 4),
    label(`${Math.round(span / 1000)} s ago`, LEFT, LABELS, "start"),
    label("now", right, LABELS),
  );
}
