// Keeps the design where it outlives the kernel, and says when the kernel is gone.

const DRAFT_KEY = "reliabudget draft ";
const RESTORE_KEY = "reliabudget restore";
const ASK_EVERY_MS = 2000;
const ANSWER_WITHIN_MS = 6000;
const ENDINGS = ["starting", "restarting", "autorestarting", "dead"];
const GONE = [404, 424]; // Jupyter has no such kernel, or a hub has no such server.
const OWN_FORMS = /^(design|block|part\d+)$/; // Their names mean the same in another kernel.

// `unsent` gives what is typed in a box and not yet in the design. The result is to be called when that changes.
function keepWork({ model, root, line, send, unsent, signal }) {
  const page = JSON.parse(document.getElementById("jupyter-config-data")?.textContent ?? "{}");
  const isApp = "voila" in document.body.dataset;
  const draft = () => model.get("_draft");
  const download = () => keepingButton("Download the design", () => downloadDraft(draft()));
  const warning = keepingBar(root, "warning", "alert");

  const notebook = model.widget_manager?.context;
  const drafts = draft()?.id && new DraftStore({ current: draft, unsent, notebook, serverRoot: page.serverRoot, isApp });
  let warned = false;
  function keep() {
    if (!drafts || drafts.keep() || warned) return;
    warned = true;
    warning.show("This browser's storage is full or turned off, so it keeps no draft of your edits.", download(), keepingButton("OK", warning.show));
  }

  // JupyterLab does not end every view that it removes, and such a view must not bring back a discarded draft.
  const keepAgain = () => root.isConnected && drafts && drafts.isEdited && drafts.keep();

  if (drafts) {
    const { typed } = drafts.stored().find((each) => each.id === draft().id) ?? {};
    if (typed) send("set", typed.args).then(keep); // The page was reloaded, and its kernel lives on.
    else keep();
    model.on("change:_draft", keep);
    window.addEventListener("pagehide", keepAgain, { signal }); // Another tab may have discarded it.
    notebook?.pathChanged.connect(keepAgain);
    signal.addEventListener("abort", () => notebook?.pathChanged.disconnect(keepAgain));
    offerDrafts(drafts, keepingBar(root, "offer", "status"), send);
  }

  function reload() {
    if (keepAgain()) {
      sessionStorage.setItem(RESTORE_KEY, draft().id);
      root.querySelector("[data-lost-on-leaving]")?.removeAttribute("data-lost-on-leaving");
    }
    location.reload();
  }

  const kernel = model.widget_manager?.kernel;
  if (!kernel) return keep;
  watchKernel(kernel, signal, (state) => {
    root.inert = state !== "alive"; // An edit made now would go nowhere.
    if (state === "alive") {
      if (line.flying) line.receive({ done: line.flying.id }, []); // Its answer may have been lost.
      return warning.show();
    }
    const isKept = keepAgain();
    const ended = isApp ? "This session has ended." : "The kernel has ended. Run this cell again.";
    const words = [state === "lost" ? "The connection is lost. Trying again…" : ended];
    if (isKept) words.push("Your edits are kept in this browser.");
    warning.show(words.join(" "), drafts && download(), isApp && keepingButton(isKept ? "Reload with my edits" : "Reload", reload));
  });
  return keep;
}

// Every Designer writes under a key of its own, so new edits never replace a draft that is on offer.
class DraftStore {
  constructor(surroundings) {
    Object.assign(this, surroundings);
    const opened = designOf(this.current());
    const earlier = this.#earlier();
    this.repeats = earlier.filter((each) => !each.typed && designOf(each) === opened);
    this.offers = earlier.filter((each) => !this.repeats.includes(each));
  }

  get place() {
    return this.notebook ? `${this.serverRoot}/${this.notebook.path}` : "";
  }

  get isEdited() {
    return Boolean(this.current().edited || this.unsent());
  }

  // Whether the browser took it.
  keep() {
    const [draft, typed] = [this.current(), this.unsent()];
    try {
      if (!this.isEdited) {
        this.discard(draft);
        return true;
      }
      if (draft !== this.last || typed) Object.assign(this, { last: draft, time: Date.now() });
      localStorage.setItem(DRAFT_KEY + draft.id, JSON.stringify({ ...draft, typed, place: this.place, time: this.time }));
      this.repeats.splice(0).forEach((each) => this.discard(each));
      return true;
    } catch {
      return !this.isEdited;
    }
  }

  stored() {
    try {
      const keys = Object.keys(localStorage).filter((key) => key.startsWith(DRAFT_KEY));
      return keys.map((key) => JSON.parse(localStorage.getItem(key)));
    } catch {
      return []; // Storage is turned off, which the first edit will say.
    }
  }

  discard(draft) {
    localStorage.removeItem(DRAFT_KEY + draft.id);
    this.offers = this.offers.filter((each) => each !== draft);
  }

  // Newest first. A draft whose cell is gone, as an unsaved cell is after a reload, goes to the whole notebook.
  #earlier() {
    const { owner, designer } = this.current();
    const cells = this.notebook?.model.sharedModel.cells.map((cell) => cell.id);
    const isOurs = (draft) => JSON.stringify(draft.owner) === JSON.stringify(owner) || (cells && !cells.includes(draft.owner.cell));
    return this.stored()
      .filter((draft) => draft.designer !== designer && this.#isOfThisNotebook(draft) && isOurs(draft))
      .sort((a, b) => b.time - a.time);
  }

  // The kernel knows the notebook by one path under every front end. Only JupyterLab's page knows all of the
  // path itself, and follows a renaming. In the app, the link alone tells drafts apart.
  #isOfThisNotebook(draft) {
    if (draft.notebook === this.current().notebook) return true;
    const isPlaceEnough = this.isApp || (this.notebook && this.serverRoot) || !draft.notebook;
    return isPlaceEnough && draft.place === this.place;
  }
}

function withoutComments(draft) {
  return JSON.parse(draft.text, (key, value) => (key === "#" ? undefined : value));
}

// The same text for the same design, in whatever order a file gave its fields.
function designOf(draft) {
  const inOrder = (_, value) => (value?.constructor === Object ? Object.fromEntries(Object.keys(value).sort().map((key) => [key, value[key]])) : value);
  return JSON.stringify(withoutComments(draft), inOrder);
}

function downloadDraft(draft) {
  offerFile(draft.download, new Blob([`${JSON.stringify(withoutComments(draft), null, 1)}\n`]));
}

function offerDrafts(drafts, bar, send) {
  const when = ({ time }) => new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "medium" });
  const age = (draft) => {
    const { file, digest } = drafts.current();
    return draft.digest && draft.file === file && draft.digest !== digest ? `${when(draft)}, older than ${file}` : when(draft);
  };

  async function restore(draft) {
    const before = drafts.current().id;
    bar.show();
    await send("restore", [draft.text, draft.file, draft.digest ?? ""]);
    if (drafts.current().id === before) return show();
    if (OWN_FORMS.test(draft.typed?.args[0])) {
      await send("select", [draft.typed.selected]);
      await send("set", draft.typed.args);
    }
    if (drafts.keep()) drafts.discard(draft);
  }

  function show() {
    const { offers } = drafts;
    if (!offers.length) return bar.show();
    const choice = Object.assign(document.createElement("select"), { ariaLabel: "Draft" });
    choice.append(...offers.map((each) => new Option(`${each.name}, ${age(each)}`)));
    const chosen = () => offers[choice.selectedIndex];
    bar.show(
      offers.length > 1 ? `This browser kept ${offers.length} drafts of your edits.` : `This browser kept your edits to “${offers[0].name}” from ${age(offers[0])}.`,
      offers.length > 1 && choice,
      keepingButton("Restore", () => restore(chosen())),
      keepingButton("Download", () => downloadDraft(chosen())),
      keepingButton("Discard", () => {
        drafts.discard(chosen());
        show();
      }),
    );
  }

  const asked = drafts.offers.find((each) => each.id === sessionStorage.getItem(RESTORE_KEY));
  if (asked) restore(asked);
  else show();
}

// A line beside the widget's page, which a redraw leaves alone. Shown with no words, it is hidden.
function keepingBar(root, kind, role) {
  const bar = Object.assign(document.createElement("div"), { className: `rb keeping ${kind}`, role, hidden: true });
  root.before(bar);
  bar.addEventListener("keydown", (event) => event.stopPropagation()); // Otherwise JupyterLab takes Enter.
  return {
    show(words, ...controls) {
      bar.hidden = !words;
      bar.replaceChildren(Object.assign(document.createElement("p"), { textContent: words }), ...controls.filter(Boolean));
    },
  };
}

// The second click of a double-click would land on the next draft's button.
function keepingButton(textContent, act) {
  return Object.assign(document.createElement("button"), { textContent, onclick: ({ detail }) => detail < 2 && act() });
}

// Calls back when the kernel turns "lost", "alive" again, or "ended". The widgets of one kernel share a watch.
function watchKernel(kernel, signal, changed) {
  const watches = (window.reliabudgetKernels ??= new WeakMap());
  if (!watches.has(kernel) || watches.get(kernel).state === "ended") watches.set(kernel, new KernelWatch(kernel));
  const watch = watches.get(kernel);
  watch.addEventListener("change", () => changed(watch.state), { signal });
}

function waitFor(milliseconds) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

// It asks the server and never the kernel, so a kernel that is only busy is not taken for gone.
class KernelWatch extends EventTarget {
  state = "alive";

  constructor(kernel) {
    super();
    this.kernel = kernel;
    kernel.statusChanged.connect((_, status) => ENDINGS.includes(status) && this.#turn("ended"));
    // A restart that this page was not told of shows when the kernel says goodbye, or when another process answers.
    kernel.iopubMessage.connect((_, { header, parent_header }) => {
      if (header.msg_type === "shutdown_reply") this.#turn("ended");
      if (parent_header?.msg_id && header.session !== (this.process ??= header.session)) this.#turn("ended");
    });
    this.#watch();
  }

  async #watch() {
    while (this.state !== "ended") {
      await waitFor(ASK_EVERY_MS);
      if (!document.hidden) this.#turn(await this.#ask());
    }
  }

  async #ask() {
    const { kernel } = this;
    if (kernel.isDisposed) return "ended";
    const { baseUrl, token } = kernel.serverSettings;
    // Asking must not count as activity, or Binder would never end an idle session.
    const answer = await fetch(`${baseUrl}api/kernels/${kernel.id}?no_track_activity=1`, {
      headers: token ? { Authorization: `token ${token}` } : {},
      cache: "no-store",
      redirect: "manual", // To a login that has lapsed, while the kernel's connection lives on
      signal: AbortSignal.timeout(ANSWER_WITHIN_MS),
    }).catch(() => null);
    if (GONE.includes(answer?.status)) return "ended";
    const isConnected = () => kernel.connectionStatus === "connected";
    // Jupyter's own tries to reconnect grow far apart, and then stop.
    if (answer?.ok && !isConnected()) await Promise.race([kernel.reconnect().catch(() => {}), waitFor(ANSWER_WITHIN_MS)]);
    return answer && isConnected() ? "alive" : "lost";
  }

  #turn(state) {
    if (state === this.state || this.state === "ended") return;
    this.state = state;
    this.dispatchEvent(new Event("change"));
  }
}
