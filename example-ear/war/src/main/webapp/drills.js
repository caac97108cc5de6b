// The buttons that put the pool under strain, and the line that says what is happening.

import { call, NoAnswer } from "./api.js";
import * as limits from "./limits.js";

const PATIENCE = { patienceMs: 30_000 };
const ONLY_A_CAP = { maxOpenConns: 12, maxIdleConns: 12, connMaxIdleTime: "PT0S", connMaxLifetime: "PT0S" };

// Each lesson tightens one limit, so that whatever happens next is that limit's doing.
const LESSONS = {
  maxOpenConns: [3, "maxOpenConns is 3. The callers share three connections, and the rest wait above the dashed line."],
  maxIdleConns: [2, "maxIdleConns is 2. When the burst ends, two connections stay as spares and the rest close at once."],
  connMaxIdleTime: ["PT2S", "connMaxIdleTime is 2 s. When the burst ends, all connections stay idle. Two seconds later they close."],
  connMaxLifetime: ["PT1S", "connMaxLifetime is 1 s. During the burst the pool stays full, but each connection is replaced every second: see the pink dots and the logins."],
};

const $ = (selector) => document.querySelector(selector);
const status = $("#status");
const INVITATION = status.textContent;

/** "idle", "running", or "cut off" if the server went away under the last drill. */
let state = "idle";

/** The lesson that the line explains, if any: its limits, when they were sent, and whether they have been in force. */
let lesson = null;

function say(text, isProblem = false) {
  lesson = null;
  status.textContent = text;
  status.classList.toggle("problem", isProblem);
}

function reveal(element) {
  element.scrollIntoView({ block: "nearest" });
}

// Not `disabled`, which would take the focus from the button that was pressed.
function enter(next) {
  state = next;
  document.querySelectorAll(".drill").forEach((button) => button.setAttribute("aria-disabled", state === "running"));
}

function onPress(button, drill) {
  button.addEventListener("click", async () => {
    if (state === "running") return;
    enter("running");
    try {
      await drill();
      enter("idle");
    } catch (e) {
      say(e.message, true);
      reveal(status);
      enter(e instanceof NoAnswer ? "cut off" : "idle");
    }
  });
}

/** Clears the line once it is untrue: the lesson's limits have changed, or after an outage the server may be a new one. */
export function show(view, askedAt, afterOutage) {
  if (state === "cut off" || (afterOutage && state === "idle")) {
    say(INVITATION);
    enter("idle");
  } else if (lesson && askedAt > lesson.sentAt) {
    const isInForce = Object.entries(lesson.limits).every(([name, value]) => view.limits[name] === value);
    if (isInForce && !lesson.hasBegun) {
      lesson.hasBegun = true;
      limits.reset();
    } else if (!isInForce && (lesson.hasBegun || state === "idle")) {
      say(INVITATION);
    }
  }
}

onPress($("#burst"), async () => {
  say("Many callers are borrowing connections. Try changing a limit meanwhile.");
  reveal($("#live"));
  const { borrows } = await call("POST", "burst", PATIENCE);
  say(`The burst is over. ${borrows} calls got a connection.`);
});

onPress($("#deadlock"), async () => {
  $("#deadlock-report").hidden = true;
  say("A few callers keep their connections while they ask for more.");
  reveal($("#live"));
  $("#report").textContent = (await call("POST", "deadlock", PATIENCE)).report;
  $("#deadlock-report").hidden = false;
  say("The pool deadlocked, and Sluice ended it. The report is below.");
  reveal($("#deadlock-report"));
});

for (const button of document.querySelectorAll("[data-lesson]")) {
  const [value, explanation] = LESSONS[button.dataset.lesson];
  onPress(button, async () => {
    await limits.saved();
    say(explanation);
    lesson = { limits: { ...ONLY_A_CAP, [button.dataset.lesson]: value }, sentAt: performance.now(), hasBegun: false };
    reveal($("#live"));
    await call("POST", "lesson", { ...PATIENCE, body: lesson.limits });
  });
}
