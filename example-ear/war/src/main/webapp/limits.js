// The four limits' fields. Each saves by itself, and follows the server unless it holds typed text.

import { call, NoAnswer } from "./api.js";
import * as durations from "./durations.js";

function parseCount(typed) {
  const text = typed.trim().toLowerCase();
  if (text === "auto") return text;
  if (!/^\d+$/.test(text)) throw new Error("Enter a whole number, 0 or more, or auto.");
  return Number(text);
}

let savedAt = 0;
let stats;

/** Settles once every change so far has been answered. */
let sending = Promise.resolve();

// A press elsewhere takes the focus from a field. To save it at that moment would move a button from under the
// pointer, or tick the box that is about to be clicked, so what is due waits here until the release.
let dueAtRelease = null;
addEventListener("mousedown", ({ button }) => button === 0 && (dueAtRelease ??= []), { capture: true });
for (const release of ["mouseup", "dragend"]) {
  addEventListener(release, () => {
    dueAtRelease?.forEach((action) => action());
    dueAtRelease = null;
  }, { capture: true });
}

class Field {
  /** "following", "typing", "saving" or "refused". */
  #state = "following";

  constructor(name, parse, format, inForce) {
    Object.assign(this, { name, parse, format });
    this.input = document.getElementById(name);
    this.auto = document.getElementById(`${name}-auto`);
    this.message = document.getElementById(`${name}-message`);

    this.input.addEventListener("input", () => this.#enter("typing"));
    const saveTyped = () => this.#state === "typing" && this.#save();
    this.input.addEventListener("blur", () => (dueAtRelease ? dueAtRelease.push(saveTyped) : saveTyped()));
    this.input.addEventListener("keydown", ({ key }) => {
      if (key === "Enter" && ["typing", "refused"].includes(this.#state)) this.#save();
      if (key === "Escape") this.reset();
    });
    this.auto?.addEventListener("change", () => {
      const hasTyped = this.#state !== "following" && !/^\s*(auto)?\s*$/i.test(this.input.value);
      if (hasTyped && !this.auto.checked) return;
      this.input.value = this.auto.checked ? "auto" : (stats?.[inForce] ?? "");
      this.#save();
    });
  }

  reset() {
    this.#enter("following");
  }

  follow(limits) {
    const value = limits[this.name];
    if (this.auto && this.#state !== "saving") this.auto.checked = value === "auto";
    const text = this.format(value);
    if (this.#state === "following" && this.input.value !== text) {
      this.input.value = text;
      this.reset();
    }
  }

  #enter(state, message = "") {
    this.#state = state;
    this.input.setAttribute("aria-invalid", state === "refused");
    this.message.textContent = message;
    this.message.classList.toggle("problem", state === "refused");
    if (state === "refused") this.message.scrollIntoView({ block: "nearest" });
  }

  async #save() {
    const typed = this.input.value;
    const isOvertaken = () => this.#state !== "saving" || this.input.value !== typed;
    this.#enter("saving");
    try {
      const limits = await send({ [this.name]: this.parse(typed) });
      if (isOvertaken()) return;
      this.reset();
      this.follow(limits);
      this.#enter("following", "Saved.");
    } catch (e) {
      if (isOvertaken()) return;
      this.#enter("refused", e instanceof NoAnswer ? "The server did not confirm this. Press Enter to send it again." : e.message);
    }
  }
}

const fields = [
  new Field("maxOpenConns", parseCount, String, "maxOpen"),
  new Field("maxIdleConns", parseCount, String, "maxIdle"),
  new Field("connMaxIdleTime", durations.parse, durations.exact),
  new Field("connMaxLifetime", durations.parse, durations.exact),
];

/** Sends one change at a time, so that the last one counts. */
async function send(body) {
  const answer = sending.then(() => call("PATCH", "limits", { body, patienceMs: 10_000 }));
  sending = answer.catch(() => {});
  const limits = await answer;
  savedAt = performance.now();
  return limits;
}

/** Settles once the changes that are on their way have been answered. */
export const saved = () => sending;

/** Drops whatever was typed or refused. */
export const reset = () => fields.forEach((field) => field.reset());

/** Shows a view of the pool, unless it was asked for before the latest change. */
export function show(view, askedAt) {
  if (askedAt < savedAt) return;
  stats = view.stats;
  fields.forEach((field) => field.follow(view.limits));
  document.getElementById("maxOpenConns-force").textContent = `In force: ${stats.limitReason}.`;
  document.getElementById("maxIdleConns-force").textContent = `In force: ${stats.maxIdle}${whyThatManyIdle(view)}.`;
}

function whyThatManyIdle({ stats, limits }) {
  if (stats.isMaxIdleAuto) return ", since auto keeps what recent demand has needed";
  return stats.maxIdle < limits.maxIdleConns ? ", since no more may be open" : "";
}
