// The report's decision follows the reader's ticks and guesses. Nothing is worked out here: every text is looked up.

function playDecision(form, { views, values, best, choice, stated, left_out }) {
  const all = (selector, within = form) => [...within.querySelectorAll(selector)];
  const one = (selector) => form.querySelector(selector);
  const boxes = all("[type=checkbox]").toSorted((a, b) => a.value - b.value);
  const checked = (inputs) => inputs.filter((input) => input.checked).map((input) => input.value).join();
  const setting = () => checked(all("[type=radio]"));

  function whyNot(ticked) {
    if (ticked in left_out) return `These options cannot be taken together: ${left_out[ticked]}`;
    const instead = ticked in views ? "Put the guesses back at stated, or tick other options." : "Tick other options.";
    return `This was left out to keep the file small. ${instead}`;
  }

  function show() {
    const [ticked, at] = [checked(boxes), setting()];
    const [passes, runs = "", standing = whyNot(ticked), figures = [], changes = []] = views[ticked]?.[at] ?? [];
    const columns = { today: views[""][at][3], figures, changes };
    for (const cell of all("[data-view]")) {
      cell.textContent = columns[cell.dataset.view][cell.dataset.row] ?? "–";
      cell.classList.toggle("bad", cell.textContent.startsWith("✗"));
    }
    for (const heading of all("[data-heading]")) heading.textContent = ticked === choice ? heading.dataset.heading : "As ticked";
    form.classList.toggle("other-ticks", ticked !== choice);
    all(".guess").forEach((guess, number) => {
      all("[data-value]", guess).forEach((value, end) => (value.textContent = values[ticked]?.[number]?.[end] ?? "–"));
    });
    const [bestTicks, bestInWords = ""] = best[at] ?? [];
    one("[data-runs]").textContent = runs;
    Object.assign(one("[data-standing]"), { textContent: standing, className: passes ? "good" : "bad" });
    one("[data-best]").textContent = bestInWords;
    one("[data-tick-best]").hidden = (bestTicks ?? ticked) === ticked;
    one("[type=reset]").hidden = ticked === choice && at === stated;
  }

  form.addEventListener("change", ({ target }) => {
    const group = target.closest("[data-exclusive]");
    for (const rival of group ? all("input", group) : []) rival.checked &&= rival === target;
    show();
  });
  form.addEventListener("reset", () => setTimeout(show)); // The inputs change only after this event.
  one("[data-tick-best]").addEventListener("click", () => {
    for (const box of boxes) box.checked = best[setting()][0].split(",").includes(box.value);
    show();
  });
  show();
}
