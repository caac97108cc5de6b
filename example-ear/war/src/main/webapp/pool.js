import { draw, WINDOW_MS } from "./chart.js";

const POLL_MS = 150;
const ONLY_A_CAP = { maxOpenConns: 12, maxIdleConns: 12, connMaxIdleTime: "PT0S", connMaxLifetime: "PT0S" };

// Each lesson tightens one limit, so that whatever happens next is that limit's doing.
const LESSONS = {
  maxOpenConns: [3, "maxOpenConns is 3. The callers share three connections, and the rest wait above the dashed line."],
  maxIdleConns: [2, "maxIdleConns is 2. When the burst ends, two connections stay as spares and the rest close at once."],
  connMaxIdleTime: ["PT2S", "connMaxIdleTime is 2 s. When the burst ends, all connections stay idle. Two seconds later they close."],
  connMaxLifetime: ["PT1S", "connMaxLifetime is 1 s. During the burst the pool stays full, but each connection is replaced every second: see the pink dots and the logins."],
};

const $ = (selector) => document.querySelector(selector);
const all = (selector) => [...document.querySelectorAll(selector)];
const inputs = all("#limits input");
const isDuration = (input) => input.name.startsWith("connMax");

async function call(method, path, body) {
  const response = await fetch(`api/pool${path}`, {
    method,
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  });
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

function say(text, isProblem = false) {
  $("#status").textContent = text;
  $("#status").classList.toggle("problem", isProblem);
}

function seconds(iso) {
  const part = (unit) => Number(iso.match(`([0-9.]+)${unit}`)?.[1] ?? 0);
  return part("H") * 3600 + part("M") * 60 + part("S");
}

function show(limits) {
  for (const input of inputs) {
    input.value = isDuration(input) ? seconds(limits[input.name]) : limits[input.name];
  }
}

async function applyLimits({ target }) {
  if (!$("#limits").reportValidity()) return;
  const value = (input) => (isDuration(input) ? `PT${input.valueAsNumber}S` : input.valueAsNumber);
  try {
    await call("PUT", "/limits", Object.fromEntries(inputs.map((input) => [input.name, value(input)])));
    say(`${target.name} is now ${target.value}${isDuration(target) ? " s" : ""}.`);
  } catch (e) {
    say(e.message, true);
  }
}

function onDrill(button, drill) {
  button.addEventListener("click", async () => {
    all(".drill").forEach((b) => (b.disabled = true));
    await drill().catch((e) => say(e.message, true));
    all(".drill").forEach((b) => (b.disabled = false));
  });
}

$("#limits").addEventListener("change", applyLimits);

onDrill($("#burst"), async () => {
  say("Many callers are borrowing connections. Try changing a limit meanwhile.");
  const { borrows } = await call("POST", "/burst");
  say(`The burst is over, after ${borrows} borrows.`);
});

onDrill($("#deadlock"), async () => {
  $("#deadlock-report").hidden = true;
  say("A few callers keep their connections while they ask for more.");
  $("#report").textContent = (await call("POST", "/deadlock")).report;
  $("#deadlock-report").hidden = false;
  $("#deadlock-report").scrollIntoView({ behavior: "smooth", block: "nearest" });
  say("The pool deadlocked, and Sluice ended it. The report is below.");
});

for (const button of all("[data-lesson]")) {
  const [value, explanation] = LESSONS[button.dataset.lesson];
  onDrill(button, async () => {
    show(await call("PUT", "/limits", { ...ONLY_A_CAP, [button.dataset.lesson]: value }));
    say(explanation);
    await call("POST", "/burst");
  });
}

let samples = [];
let connected = false;

async function poll() {
  try {
    // After an outage this may be a restarted server, with other limits.
    if (!connected) show(await call("GET", "/limits"));
    const sample = { ...(await call("GET", "")), time: performance.now() };
    samples = [...samples.filter((s) => connected && s.time > sample.time - WINDOW_MS), sample];
    all("[data-stat]").forEach((cell) => (cell.textContent = sample[cell.dataset.stat]));
    draw($("#chart"), samples);
    connected = true;
  } catch {
    connected = false;
  }
  $("#offline").hidden = connected;
  setTimeout(poll, POLL_MS);
}

poll();
