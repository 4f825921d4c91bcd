// Selecting and moving the rows of the step list, by pointer and by keyboard.

function outlineKey(event, send) {
  const { key, altKey, shiftKey, ctrlKey, metaKey } = event;
  const down = key === "ArrowDown";
  if (down || key === "ArrowUp") return altKey ? send("nudge", [down]) : send("step", [down, shiftKey]);
  if (key === "Delete" || key === "Backspace") return send("delete");
  if (key === "Enter" || key === "F2") return send("rename");
  if (key === "Escape") return send("select", [null]);
  if (key === " ") return send("select", [JSON.parse(event.target.dataset.at)]);
  if (key === "d" && (ctrlKey || metaKey)) return send("duplicate");
}

function dragRow(start, send) {
  const row = start.target.closest(".row[data-at]");
  const list = row.closest(".outline");
  const dragging = new AbortController();
  let target, side;
  const unmark = () => target?.classList.remove("drop-before", "drop-after");

  document.addEventListener("pointermove", ({ clientX, clientY }) => {
    if (!target && Math.abs(clientY - start.clientY) < 5) return;
    const bounds = list.getBoundingClientRect();
    list.scrollTop += Math.max(0, clientY - bounds.bottom + 8) / 2 - Math.max(0, bounds.top + 8 - clientY) / 2;
    unmark();
    const rows = [...list.querySelectorAll("[data-after]")];
    target = rows.find((each) => each.getBoundingClientRect().bottom > clientY) ?? rows.at(-1);
    const { top, height } = target.getBoundingClientRect();
    side = clientX < bounds.left || clientX > bounds.right ? null : clientY < top + height / 2 ? "before" : "after";
    row.classList.add("dragged");
    if (side) target.classList.add(`drop-${side}`);
  }, dragging);

  const finish = ({ type }) => {
    dragging.abort();
    unmark();
    row.classList.remove("dragged");
    if (type === "pointerup" && side && target !== row) send("move", [JSON.parse(row.dataset.at), JSON.parse(target.dataset[side])]);
  };
  for (const type of ["pointerup", "pointercancel"]) document.addEventListener(type, finish, dragging);
}

// A block's first fields come into view when it is selected. Where they are in view already, nothing moves.
function revealFields(inspector) {
  const [before, now] = [inspector.revealed, inspector.querySelector(":scope > .stack")?.dataset.key];
  inspector.revealed = now ?? "";
  if (before === undefined || now === before || !inspector.matches(".filled")) return;
  inspector.scrollTop = 0;
  for (const each of [inspector.querySelectorAll(".control")[1], inspector.querySelector(".tools button")]) each?.scrollIntoView({ block: "nearest" });
}

// Scrolls the list alone: scrollIntoView would move the notebook too.
function revealSelection(list) {
  const row = list.querySelector("[tabindex='0'][aria-selected='true']");
  if (!row || list.revealed === row.dataset.at) return;
  list.revealed = row.dataset.at;
  list.scrollTop = Math.min(Math.max(list.scrollTop, row.offsetTop + row.offsetHeight - list.clientHeight), row.offsetTop);
}
