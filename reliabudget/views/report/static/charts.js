// Drawing charts, for the report and the widgets alike.

const ERRORS_ONLY = 1; // Vega warns of every empty dataset.

// The bundle leaks its top-level names, so it runs inside a function.
function vegaFrom(script) {
  new Function(`"use strict";${script}`)();
  return window.vegaEmbed;
}

// Embeds a spec once. After that only its rows are swapped, which is several times faster.
class LiveChart {
  constructor(element, vegaEmbed) {
    Object.assign(this, { element, vegaEmbed, work: Promise.resolve() });
    this.observer = new ResizeObserver(([{ contentRect }]) => {
      this.width = Math.round(contentRect.width); // Asking the element at each draw would lay the page out again.
      if (this.chart) this.show(this.chart, this.spec);
    });
    this.observer.observe(element);
  }

  show(chart, spec) {
    Object.assign(this, { chart, spec });
    this.work = this.work.catch(() => {}).then(() => this.#draw());
    return this.work;
  }

  async #draw() {
    const { chart, element, drawn = {} } = this;
    const width = this.width ?? element.clientWidth;
    if (!width || (chart === drawn.chart && width === drawn.width)) return;
    if (chart.spec === drawn.chart?.spec) {
      const changed = Object.keys(chart.data).filter((name) => chart.data[name] !== drawn.chart.data[name]);
      for (const name of changed) this.view.data(name, JSON.parse(chart.data[name]));
      if (width !== drawn.width) this.view.width(width);
      if (changed.length || width !== drawn.width) await this.view.runAsync();
    } else {
      this.view?.finalize();
      this.view = await this.#embed(element, { width });
      this.view.addEventListener("click", (_, item) => {
        if (item?.datum?.at?.length) element.dispatchEvent(new CustomEvent("pick", { bubbles: true, detail: item.datum.at }));
        if (item?.datum?.do) element.dispatchEvent(new CustomEvent("do", { bubbles: true, detail: item.datum.do }));
      });
    }
    this.drawn = { chart, width };
  }

  async #embed(element, settings) {
    const datasets = Object.fromEntries(Object.entries(this.chart.data).map(([name, rows]) => [name, JSON.parse(rows)]));
    const spec = { ...this.spec, datasets, ...settings };
    const options = { actions: false, renderer: "svg", mode: "vega-lite", logLevel: ERRORS_ONLY };
    return (await this.vegaEmbed(element, spec, options)).view;
  }

  // Drawn afresh for a slide: titled, on white, at a fixed size.
  async picture() {
    const { title } = this.chart;
    const view = await this.#embed(document.createElement("div"), { title, width: 640, background: "white", padding: 12 });
    return view.toSVG().finally(() => view.finalize());
  }

  remove() {
    this.observer.disconnect();
    this.view?.finalize();
  }
}
