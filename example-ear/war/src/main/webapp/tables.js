// Who holds the connections. SQL and thread names come from outside, so each cell is set as text.

import { rounded } from "./durations.js";

const MOST_ROWS = 5;

/** Leaves out the package. */
const place = (frame) => frame.replace(/^(?:[^.(]+\.)+(?=[^.(]+\.[^.(]+\()/, "");

// Rows are kept and only changed cells written, so that text can be selected.
function fill(section, rows) {
  const labels = [...section.querySelectorAll("th")].map((heading) => heading.textContent);
  const body = section.querySelector("tbody");
  const shown = rows.slice(0, MOST_ROWS);
  while (body.rows.length > shown.length) body.deleteRow(-1);
  shown.forEach((texts, r) => {
    const row = body.rows[r] ?? body.insertRow();
    texts.forEach((text, c) => {
      const cell = row.cells[c] ?? row.insertCell();
      cell.dataset.label = labels[c];
      if (cell.textContent !== text) cell.textContent = text;
    });
  });
  section.querySelector(".none").hidden = rows.length > 0;
  section.querySelector(".more").textContent = rows.length > MOST_ROWS ? `And ${rows.length - MOST_ROWS} more.` : "";
}

/** The holders stay on show once they have gone, since a burst is over before most people have scrolled to them. */
let lastHolders = [];

export function show({ holders, callSites }, afterOutage) {
  if (holders.length > 0 || afterOutage) lastHolders = holders;
  const section = document.getElementById("holders");
  section.classList.toggle("past", holders.length === 0 && lastHolders.length > 0);
  fill(
    section,
    lastHolders.map((holder) => [
      rounded(holder.age),
      holder.thread,
      holder.sessionId || "–",
      holder.isRunning ? "running" : "quiet",
      holder.statement || "–",
      place(holder.callSite) || "not sampled",
    ]),
  );
  fill(
    document.getElementById("call-sites"),
    callSites.map((site) => [rounded(site.held), rounded(site.longest), place(site.frame)]),
  );
}
