// The page's side: shows progress, and gives each widget a model whose kernel is the worker.

const SETTINGS = JSON.parse(document.getElementById("settings").textContent);
const STEPS = { python: "Starting Python…", numpy: "Loading NumPy…", design: "Working out the figures…" };
const ADDRESS = location.href.replace(/[?#].*/, "");
const models = new Map();
const arrived = new Set();
const progress = document.getElementById("progress");

function advance(words) {
  progress.querySelector("progress").value++;
  if (words && !progress.matches(".bad")) progress.querySelector("span").textContent = words;
}

function fail(cause) {
  if (progress.matches(".bad")) return;
  Object.assign(progress, { className: "bad", hidden: false });
  progress.querySelector("span").textContent = `This page could not run. ${cause}`;
}

// The part of anywidget's model that the widgets use.
class Model {
  #traits = {};
  #listeners = [];

  constructor(name) {
    Object.assign(this, { name, made: Promise.withResolvers() });
  }

  get(trait) {
    return this.#traits[trait];
  }

  on(event, listener) {
    this.#listeners.push({ event, listener });
  }

  send(message, _, buffers = []) {
    worker.postMessage(["receive", this.name, JSON.stringify(message), buffers], buffers);
  }

  take({ changes, reply }, attachments) {
    Object.assign(this.#traits, changes);
    for (const trait of Object.keys(changes)) this.#emit(`change:${trait}`);
    if (reply) this.#emit("msg:custom", reply, attachments);
    this.made.resolve();
  }

  #emit(event, ...args) {
    for (const each of this.#listeners) if (each.event === event) each.listener(...args);
  }
}

if (!(window.WebAssembly && window.DecompressionStream && Promise.withResolvers)) fail("It needs a browser from 2024 or later, with WebAssembly turned on.");

// A page on disk may start a module worker only from a data address.
const worker = new Worker(`data:text/javascript,${encodeURIComponent(SETTINGS.worker)}`, { type: "module" });
worker.onerror = ({ message }) => fail(message ?? "The browser would not start its worker.");
worker.onmessage = ({ data: { step, failure, widget, text, attachments } }) => {
  if (step) advance(STEPS[step]);
  else if (failure) fail(`Reload it, or try another browser. (${failure})`);
  else models.get(widget).take(JSON.parse(text), attachments);
};
worker.postMessage(["start", ADDRESS]);
const widgets = import(URL.createObjectURL(new Blob([SETTINGS.widgets], { type: "text/javascript" })));

window.part = (name, text) => {
  arrived.add(name);
  worker.postMessage(["part", name, text]);
  advance();
};

async function mount(element, recipe) {
  const model = new Model(String(models.size));
  models.set(model.name, model);
  const site = location.protocol === "file:" ? "" : new URL(SETTINGS.designer, ADDRESS).href;
  worker.postMessage(["make", model.name, recipe, site]);
  const [module] = await Promise.all([widgets, model.made.promise]);
  element.replaceChildren();
  module.default.render({ model, el: element });
  progress.hidden = !progress.matches(".bad");
  return model;
}

async function mountAll(within) {
  for (const element of within.querySelectorAll("[data-recipe]:not(.mounted)")) {
    element.classList.add("mounted");
    await mount(element, element.dataset.recipe);
  }
}

// A design in the address comes before the one that a copy was made with, which may be longer than any link.
function openDesigner(element, calculators) {
  const link = () => new URLSearchParams(location.hash.slice(1));
  const linked = link().get("design");
  const own = document.querySelector("meta[name=design]")?.content ?? "";
  const args = linked === null ? [own, own.length] : [`design=${encodeURIComponent(linked)}`];
  const turner = document.getElementById("turner");

  function turn(toCalculators) {
    [element.hidden, calculators.hidden] = [toCalculators, !toCalculators];
    turner.textContent = toCalculators ? "Back to the Designer" : "Calculators";
    if (toCalculators) mountAll(calculators);
  }

  mount(element, JSON.stringify(["link", args, {}])).then((model) => {
    const entitle = () => (document.title = `${model.get("_draft").name} · reliabudget`);
    model.on("change:_draft", entitle);
    entitle();
  });
  turner.onclick = () => turn(calculators.hidden);
  turn(link().get("page") === "calculators");
  window.addEventListener("hashchange", () => {
    if (link().get("design") === linked) turn(link().get("page") === "calculators");
    else location.reload();
  });
}

document.addEventListener("DOMContentLoaded", () => {
  const designer = document.getElementById("designer");
  if (designer) openDesigner(designer, document.getElementById("calculators"));
  else mountAll(document);
});

window.addEventListener("load", () => {
  if (SETTINGS.parts.some((name) => !arrived.has(name))) fail("Part of it is missing. Reload it, or ask for it again.");
});

window.addEventListener("beforeunload", (event) => {
  if (document.querySelector("#designer [data-lost-on-leaving]")) event.preventDefault();
});
