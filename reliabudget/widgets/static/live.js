// The browser side of LiveWidget.

const ABANDONED = "abandoned";
const CHUNK_BYTES = 2 ** 21;
const MOST_UPLOAD_BYTES = 200 * 2 ** 20;
const NOTICEABLE_MS = 800;
const TAB_KEYS = { ArrowLeft: "previousElementSibling", ArrowRight: "nextElementSibling" };

// One message is in flight at a time, and a newer slider value replaces one that is still waiting.
class Line {
  constructor(model, changed) {
    Object.assign(this, { model, changed, waiting: [], name: Math.random().toString(36).slice(2), sent: 0 });
  }

  get busy() {
    return Boolean(this.flying);
  }

  holds(control) {
    return [this.flying, ...this.waiting].some((each) => each?.control === control);
  }

  send(action, args = [], { control, buffers } = {}) {
    if (control?.type === "range" && this.waiting.at(-1)?.control === control) this.waiting.pop();
    const reply = new Promise((resolve) => this.waiting.push({ action, args, control, buffers, resolve }));
    if (!this.flying) this.#next();
    return reply;
  }

  receive(reply, buffers) {
    if (reply.done !== this.flying?.id) return;
    this.flying.resolve({ ...reply, attachment: buffers[0] });
    this.#next();
  }

  #next() {
    this.flying = this.waiting.shift();
    if (this.flying) {
      const { action, args, buffers } = this.flying;
      this.flying.id = `${this.name}-${this.sent++}`;
      this.model.send({ action, args, id: this.flying.id }, undefined, buffers);
    }
    this.changed();
  }
}

// The first view on a page asks the kernel for Vega, and the rest share it. If that view closes first, the next asks.
async function sharedVega(line, signal) {
  while (!signal.aborted) {
    const vegaEmbed = await (window.reliabudgetVega ??= askForVega(line, signal));
    if (vegaEmbed !== ABANDONED) return vegaEmbed;
  }
}

async function askForVega(line, signal) {
  const closed = new Promise((resolve) => signal.addEventListener("abort", () => resolve({})));
  const { attachment } = await Promise.race([line.send("vega"), closed]);
  if (attachment) return vegaFrom(new TextDecoder().decode(attachment));
  delete window.reliabudgetVega;
  if (signal.aborted) return ABANDONED;
  throw new Error("The kernel sent no chart library.");
}

// Outside a secure context, as on a hub with no HTTPS, a page has no clipboard.
async function copyText(text) {
  return navigator.clipboard?.writeText(text).then(() => true, () => false);
}

function turnTo(tab) {
  tab?.focus();
  tab?.click();
}

function render({ model, el }) {
  const root = el.appendChild(Object.assign(document.createElement("div"), { className: "rb live mathjax_ignore", tabIndex: -1 }));
  const mounted = new AbortController();
  const on = (type, handler, target = root) => target.addEventListener(type, handler, mounted);
  const charts = new Map();
  const line = new Line(model, settle);
  let typing, typed, keepDraft, press, restTimer, busyTimer, queued, lastClick, shownTab, gesture = 0;

  // Slow figures are asked for once the user has stopped moving.
  function settle() {
    const restIn = model.get("_rest_in");
    showBusy(line.busy || restIn > 0);
    if (!queued) syncControls(root, (control) => control === typing || line.holds(control));
    clearTimeout(restTimer);
    if (restIn && !line.busy && !press) restTimer = setTimeout(() => line.send("rest").then(follow), restIn);
  }

  // "Working…" shows only if the wait is long enough to notice.
  function showBusy(isBusy) {
    if (root.ariaBusy === String(isBusy)) return;
    root.ariaBusy = isBusy;
    clearTimeout(busyTimer);
    root.classList.remove("slow-to-answer");
    if (isBusy) busyTimer = setTimeout(() => root.classList.add("slow-to-answer"), NOTICEABLE_MS);
  }

  // Whatever is being typed is taken first, so that an action works on what the user sees.
  async function send(action, args, options) {
    if (typing && typing !== options?.control && typing.type !== "range") take(typing);
    return follow(await line.send(action, args, options));
  }

  async function follow(reply) {
    const { download, attachment, copy, focus } = reply;
    await queued;
    if (download) offerFile(download, new Blob([attachment]));
    if (copy) showNotice((await copyText(copy)) ? { text: "Copied." } : { text: "The browser would not copy it. Select it, and copy it by hand.", bad: true });
    if (focus) {
      const next = root.querySelector(focus);
      next?.focus();
      next?.select?.();
    }
    return reply;
  }

  async function drawCharts() {
    const vegaEmbed = await sharedVega(line, mounted.signal);
    if (mounted.signal.aborted) return;
    const wanted = { ...model.get("_page").charts, ...model.get("_panel").charts };
    for (const [element, chart] of charts) {
      if (root.contains(element)) continue;
      charts.delete(element);
      chart.remove();
    }
    await Promise.all([...root.querySelectorAll("[data-chart]")].map((element) => {
      const chart = wanted[element.dataset.chart];
      if (!charts.has(element)) charts.set(element, new LiveChart(element, vegaEmbed));
      return chart && charts.get(element).show(chart, model.get("_specs")[chart.spec]);
    }));
    root.dispatchEvent(new CustomEvent("drawn", { bubbles: true }));
  }

  function draw() {
    const { activeElement } = root.getRootNode(); // In a shadow root, the document sees only its host.
    const focused = root.contains(activeElement) ? activeElement : null;
    const wasInOutline = focused?.closest(".outline");
    if (root.shown !== model.get("_page").html) patch(root, (root.shown = model.get("_page").html));
    const panel = root.querySelector(".panel");
    if (panel && panel.shown !== model.get("_panel").html) patch(panel, (panel.shown = model.get("_panel").html) ?? "");
    const tab = root.querySelector(".tabs [aria-pressed='true']")?.textContent.split(" ")[0];
    const isCovered = () => panel.getBoundingClientRect().top < root.querySelector(".top").getBoundingClientRect().bottom - 1;
    if (shownTab && tab !== shownTab && isCovered()) root.scrollIntoView(); // A new tab starts at its top.
    shownTab = tab;
    root.querySelectorAll(".outline").forEach(revealSelection);
    root.querySelectorAll(".inspector").forEach(revealFields);
    // The focus stays in the widget, or the next key would go to JupyterLab.
    if (focused && (wasInOutline || !focused.isConnected)) (root.querySelector(".outline [tabindex='0']") ?? root).focus({ preventScroll: true });
    if (root.notice !== model.get("_notice")) showNotice((root.notice = model.get("_notice")));
    settle();
    drawCharts().catch((error) => showNotice({ text: `A chart could not be drawn. ${error}`, bad: true }));
  }

  // Several traits can change in one message, and are drawn once. Nothing moves between a press and its click.
  function drawSoon() {
    queued ??= Promise.resolve(press?.isOnSlider ? null : press?.promise).then(() => ((queued = null), draw()));
  }

  function showNotice({ text = "", bad = false }) {
    const place = root.querySelector("[data-notice]");
    if (!place || place.textContent === text) return;
    place.textContent = text;
    place.classList.toggle("bad", bad);
  }

  function closeMenus(except) {
    for (const menu of root.querySelectorAll(".menu[open]")) if (!menu.contains(except)) menu.open = false;
  }

  function leave(menu) {
    menu?.querySelector("summary").focus();
    closeMenus(null);
  }

  async function take(control) {
    const [form, key] = JSON.parse(control.dataset.set);
    if (control.type === "range") return send("slide", [form, key, control.valueAsNumber, `${line.name}-${gesture}`], { control });
    typing = null;
    const taken = typed;
    await send("set", [form, key, control.type === "checkbox" ? control.checked : control.value], { control });
    if (typed === taken) noteTyped(undefined);
  }

  // Text that the kernel has not had yet goes into the draft, so that a reload in mid-sentence loses nothing.
  function noteTyped(box) {
    const selected = JSON.parse(box?.closest("[data-selected]")?.dataset.selected ?? "null");
    typed = box && { selected, args: [...JSON.parse(box.dataset.set), box.value] };
    keepDraft();
  }

  async function upload(input, file = input.files[0]) {
    for (let start = 0; file.size <= MOST_UPLOAD_BYTES && start < file.size; start += CHUNK_BYTES) {
      await line.send("chunk", [start], { buffers: [await file.slice(start, start + CHUNK_BYTES).arrayBuffer()] });
    }
    input.value = "";
    const [action, ...args] = JSON.parse(input.dataset.upload);
    await send(action, [file.name, file.size, ...args]);
    closeMenus(null);
  }

  // Where an upload is marked data-drop, files can be dropped anywhere on the widget.
  for (const type of ["dragover", "dragleave", "drop"]) {
    on(type, async (event) => {
      const input = event.dataTransfer.types.includes("Files") && root.querySelector("[data-drop]");
      if (!input) return;
      event.preventDefault();
      event.stopPropagation();
      root.querySelector(".panel").classList.toggle("dropping", type === "dragover");
      if (type === "drop") for (const file of [...event.dataTransfer.files]) await upload(input, file);
    });
  }

  on("click", ({ target, shiftKey, detail }) => {
    if (target.matches("[data-notice]") && getSelection().isCollapsed) return showNotice({});
    const button = target.closest("button");
    if (button?.dataset.picture) return savePicture(button, charts);
    if (button?.dataset.do) {
      if (detail > 1 && lastClick?.hasAttribute("data-once")) return;
      lastClick = button.cloneNode();
      const [action, ...args] = JSON.parse(button.dataset.do);
      if (button.hasAttribute("data-with-text")) args.unshift(button.parentElement.querySelector("input, textarea").value);
      leave(button.closest(".menu"));
      return send(action, args);
    }
    const { at, pick } = target.closest("[data-at], [data-pick]")?.dataset ?? {};
    if (at ?? pick) send("select", [JSON.parse(at ?? pick), shiftKey]);
    if (target.closest(".row[data-at]")) {
      getSelection().removeAllRanges(); // While text is selected, a click on a row does not focus it.
      target.closest(".row").focus({ preventScroll: true });
    }
  });
  on("pick", ({ detail }) => send("select", [detail]));
  on("do", ({ detail: [action, ...args] }) => send(action, args));
  on("input", ({ target }) => {
    if (!target.dataset.set) return;
    if (target.type === "range") take(target);
    else if (target.matches("[type=text], textarea")) noteTyped(target);
    typing = target;
  });
  on("change", ({ target }) => {
    if (target.dataset.upload && target.files.length) upload(target);
    else if (target.type === "range") {
      typing = null;
      gesture++;
      settle();
    } else if (target.dataset.set) take(target);
  });
  on("focusout", ({ target }) => {
    if (target !== typing || !document.hasFocus()) return;
    if (target.type === "range") typing = null;
    else take(target); // Typed, but with no change event
  });
  on("keydown", (event) => {
    const { key, target, shiftKey } = event;
    const menu = target.closest(".menu[open]");
    const command = (event.ctrlKey || event.metaKey) && key.toLowerCase();
    const isDesigner = root.querySelector(".designer");
    if (command === "s") {
      if (isDesigner && !shiftKey) send("quick_save");
      if (isDesigner && !model.widget_manager?.context) event.preventDefault(); // JupyterLab saves its notebook too.
      return;
    }
    event.stopPropagation(); // Otherwise JupyterLab takes Enter, the arrow keys and Ctrl+Z.
    const undoes = ["z", "y"].includes(command) && isDesigner && !(target.matches("[type=text], textarea") && (target === typing || !target.dataset.set));
    if (undoes) send(shiftKey || command === "y" ? "redo" : "undo");
    else if (menu && key === "Escape") leave(menu);
    else if (menu && key === "Enter" && target.type === "text") target.parentElement.querySelector("button").click();
    else if (key === "Escape" && target.closest(".inspector")) root.querySelector(".outline [tabindex='0']")?.focus();
    else if (target.closest(".tabs") && key in TAB_KEYS) turnTo(target[TAB_KEYS[key]]);
    else if (!(target.matches(".row") && outlineKey(event, send))) return;
    event.preventDefault();
  });
  on("pointerdown", (event) => {
    const { target, button, pointerType } = event;
    if (button || target.closest("select")) return; // Their menus swallow the release.
    press ??= { isOnSlider: target.type === "range", ...Promise.withResolvers() };
    clearTimeout(restTimer);
    if (target.closest(pointerType === "touch" ? ".grip" : ".row[data-at]") && !target.closest("button")) dragRow(event, send);
  });
  root.addEventListener("toggle", ({ target }) => {
    if (!target.matches(".menu[open]")) return;
    target.lastElementChild.scrollIntoView({ block: "nearest" });
    if (target.dataset.onOpening) send(target.dataset.onOpening);
  }, true);
  on("pointerdown", (event) => closeMenus(event.composedPath()[0]), document);
  for (const type of ["pointerup", "pointercancel", "blur"]) {
    on(type, () => press && setTimeout(() => (press?.resolve(), (press = null), settle())), window);
  }

  for (const trait of ["_page", "_panel", "_notice", "_rest_in"]) model.on(`change:${trait}`, drawSoon);
  model.on("msg:custom", (reply, buffers) => line.receive(reply, buffers));
  keepDraft = keepWork({ model, root, line, send, unsent: () => typed, signal: mounted.signal });
  draw();
  return () => {
    mounted.abort();
    clearTimeout(restTimer);
    charts.forEach((chart) => chart.remove());
  };
}

export default { render };
