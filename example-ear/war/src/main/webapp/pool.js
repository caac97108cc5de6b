// Asks for the pool's state a few times a second, and hands it to each part of the page.

import { call } from "./api.js";
import { draw, WINDOW_MS } from "./chart.js";
import * as drills from "./drills.js";
import { rounded } from "./durations.js";
import * as limits from "./limits.js";
import * as tables from "./tables.js";

const POLL_MS = 150;

const offline = document.getElementById("offline");
let samples = [];

function fill(attribute, text) {
  for (const cell of document.querySelectorAll(`[${attribute}]`)) cell.textContent = text(cell.getAttribute(attribute));
}

function show(view, askedAt) {
  const afterOutage = !offline.hidden;
  const time = performance.now();
  samples = [...samples.filter((s) => !afterOutage && s.time > time - WINDOW_MS), { ...view.stats, time }];
  draw(document.getElementById("chart"), samples);
  fill("data-stat", (name) => view.stats[name]);
  fill("data-calls", (name) => view.waits[name]);
  fill("data-wait", (name) => (view.waits.served + view.waits.failed === 0 ? "–" : rounded(view.waits[name])));
  drills.show(view, askedAt, afterOutage);
  limits.show(view, askedAt);
  tables.show(view, afterOutage);
}

async function poll() {
  const askedAt = performance.now();
  const view = await call("GET", "live").catch(() => null);
  setTimeout(poll, POLL_MS);
  if (view) show(view, askedAt);
  offline.hidden = view !== null;
}

poll();
