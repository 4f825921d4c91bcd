// The report's decision follows the reader's ticks and guesses. Nothing is worked out here: every text is looked up.

function playDecision(form, { views, values, choice, stated, leftOut }) {
  const all = (selector, within = form) => [...within.querySelectorAll(selector)];
  const one = (selector) => form.querySelector(selector);
  const boxes = all("[type=checkbox]").toSorted((a, b) => a.value - b.value);
  const checked = (inputs) => inputs.filter((input) => input.checked).map((input) => input.value).join();
  const setting = () => checked(all("[type=radio]"));

  function missing(ticked) {
    const stance = "No figures";
    if (ticked in leftOut) {
      const headline = "These options cannot be taken together.";
      return { stance, headline, reason: leftOut[ticked], runs: headline };
    }
    const reason = ticked in views ? "Put the guesses back at stated, or tick other options." : "Tick other options.";
    return { stance, headline: "This was left out to keep the file small.", reason, runs: reason };
  }

  const current = () => views[checked(boxes)]?.[setting()] ?? missing(checked(boxes));

  function show() {
    const [ticked, at, view] = [checked(boxes), setting(), current()];
    form.dataset.stance = view.stance;
    form.classList.toggle("other-ticks", ticked !== choice);
    for (const place of all("[data-text]")) place.textContent = view[place.dataset.text] ?? "";
    const columns = { ...view, today: views[""][at].figures };
    for (const cell of all("[data-view]")) {
      cell.textContent = columns[cell.dataset.view]?.[cell.dataset.row] ?? "–";
      cell.classList.toggle("bad", cell.textContent.startsWith("✗"));
    }
    all(".totals div").forEach(({ children: [label, total] }, number) => {
      [label.textContent, total.textContent] = view.totals?.[number] ?? [label.textContent, "–"];
    });
    for (const totals of all("[data-further]")) totals.hidden = !ticked;
    const isAsSent = ticked === choice && at === stated;
    for (const heading of all("[data-heading]")) heading.textContent = isAsSent ? heading.dataset.heading : "As ticked";
    all(".guess").forEach((guess, number) => {
      const texts = values[ticked]?.[number];
      all("[data-value]", guess).forEach((value, end) => (value.textContent = texts?.[end] ?? "–"));
      for (const basis of all("[data-basis]", guess)) basis.textContent = texts?.at(-1) ?? "not in this design";
    });
    const hasOther = typeof view.ticks === "string"; // An empty one takes no option.
    one(".ask [data-tick-those]").hidden = !hasOther;
    one(".status [data-tick-those]").hidden = !hasOther || view.stance !== "Do not approve";
    one("[type=reset]").hidden = isAsSent;
  }

  // The headline changes length above the reader's pointer. It never shrinks, and the page scrolls by what it grows.
  function showKeeping(element) {
    const { top } = element.getBoundingClientRect();
    one(".ask").style.setProperty("--tallest", `${one(".ask").offsetHeight}px`);
    show();
    scrollBy(0, element.getBoundingClientRect().top - top);
  }

  form.addEventListener("change", ({ target }) => {
    const group = target.closest("[data-exclusive]");
    for (const rival of group ? all("input", group) : []) rival.checked &&= rival === target;
    showKeeping(target);
  });
  form.addEventListener("reset", () => setTimeout(show)); // The inputs change only after this event.
  form.addEventListener("click", ({ target }) => {
    if (!target.matches("[data-tick-those]")) return;
    const ticks = current().ticks.split(",");
    for (const box of boxes) box.checked = ticks.includes(box.value);
    show();
  });
  show();
}
