// Shows the Designer when the design review opens, and clears widgets that a notebook's kernel no longer has.
// It is loaded only by `reliabudget lab` and on Binder.
(() => {
  // The only code of a notebook's that is ever run: a Designer on an example, or on a data file beside the notebook.
  const OPENING = /^(?:# The Designer\n)?import reliabudget as rb\n+designer = rb\.Designer\((rb\.example\("[\w-]+"\)|"[\w-]+\.(yaml|yml|json)")\)\n+designer$/;
  const WIDGET = "application/vnd.jupyter.widget-view+json";
  const seen = new WeakSet();

  // Such an output would read "model not found". Its plain text says to run the cell.
  function clearEndedWidgets(panel, comms) {
    const { dirty } = panel.model;
    for (const { outputs } of panel.model.cells) {
      outputs?.toJSON().forEach((output, index) => {
        const { [WIDGET]: widget, ...data } = output.data ?? {};
        if (widget && !(widget.model_id in comms) && String(data["text/plain"]).includes("run this cell")) outputs.set(index, { ...output, data });
      });
    }
    panel.model.dirty = dirty;
  }

  async function hasDesigner(kernel) {
    const user_expressions = { answer: "isinstance(designer, rb.Designer)" };
    const { content } = await kernel.requestExecute({ code: "", silent: true, user_expressions }).done;
    return content.user_expressions?.answer.data?.["text/plain"] === "True";
  }

  async function showDesigner(panel, kernel) {
    const cell = panel.content.widgets.find((each) => each.model.type === "code");
    const source = cell?.model.sharedModel.getSource().trim();
    if (panel.title.label !== "design-review.ipynb" || !OPENING.test(source)) return;
    // A Designer that the kernel still has is shown as it is, with its edits and their undo.
    const isKept = await hasDesigner(kernel);
    await cell.ready;
    if (cell.model.executionState === "running") return;
    cell.model.outputs.clear();
    cell.model.trusted = true; // Nothing is left of the outputs that came in the file.
    const request = isKept ? { code: "display(designer)", store_history: false } : { code: source };
    cell.outputArea.future = kernel.requestExecute(request, false, { cellId: cell.model.id });
    const { content } = await cell.outputArea.future.done;
    if (!isKept) cell.model.executionCount = content.execution_count;
    // On a laptop it needs the whole window. A reader who has scrolled is left where they are.
    if (!panel.content.outerNode?.scrollTop) cell.outputArea.node.scrollIntoView();
  }

  async function open(app, panel) {
    if (!panel?.model?.cells || !panel.sessionContext || seen.has(panel)) return;
    seen.add(panel);
    await Promise.all([app.restored, panel.revealed, panel.sessionContext.ready]);
    const kernel = () => panel.sessionContext.session?.kernel;
    if (!kernel()) return;
    clearEndedWidgets(panel, (await kernel().requestCommInfo({ target_name: "jupyter.widget" })).content.comms);

    // Again after each restart, unless it was showing the Designer that ended the kernel.
    let isDue = false, isShowing = false;
    async function show() {
      [isDue, isShowing] = [false, true];
      await showDesigner(panel, kernel()).catch(() => {}); // The cell was run meanwhile, or the kernel ended.
      isShowing = false;
    }
    panel.sessionContext.statusChanged.connect((_, status) => {
      if (status === "restarting" || (status === "autorestarting" && !isShowing)) isDue = true;
      else if (status === "idle" && isDue) show();
    });
    await show();
  }

  const plugin = {
    id: "reliabudget-open:plugin",
    autoStart: true,
    activate(app) {
      app.shell.currentChanged.connect((_, { newValue }) => open(app, newValue));
      app.restored.then(() => open(app, app.shell.currentWidget));
    },
  };

  // JupyterLab loads an extension as a module-federation container, which is these two functions.
  (window._JUPYTERLAB ??= {})["reliabudget-open"] = { init() {}, get: async () => () => ({ __esModule: true, default: plugin }) };
})();
