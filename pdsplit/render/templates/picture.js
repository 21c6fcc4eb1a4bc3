// Shows a chart that Python drew. Its rows have tooltips, and a click or an arrow key picks one.
function render({ model, el }) {
  const tip = Object.assign(document.createElement("div"), { className: "pdsplit-tip" });
  const rows = () => [...el.querySelectorAll(".pick_marks > *")];
  el.classList.add("pdsplit-picture");
  el.tabIndex = 0;

  function mark() {
    const [keys, marked] = [model.get("row_keys"), model.get("marked")];
    rows().forEach((row, place) => row.classList.toggle("picked", marked.includes(keys[place])));
  }

  function draw() {
    tip.remove();
    el.innerHTML = model.get("svg");
    mark();
  }

  // Pressing takes the focus from a box, whose entry may reorder the rows before the release.
  let pressed;
  el.addEventListener("pointerdown", (event) => {
    pressed = event.button ? undefined : model.get("row_keys")[rows().indexOf(event.target)];
  });
  el.addEventListener("pointerup", () => {
    if (pressed !== undefined) model.send({ pick: pressed });
    pressed = undefined;
  });
  el.addEventListener("pointercancel", () => (pressed = undefined));

  function step(event) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const panel = el.closest(".pdsplit-panel");
    if (!step || !model.get("steps") || !el.offsetParent || !panel?.contains(event.target)) return;
    if (event.target.matches("input, select")) return;
    event.preventDefault();
    event.stopPropagation(); // or JupyterLab takes the arrows to move between cells
    model.send({ step });
  }
  window.addEventListener("keydown", step, true);

  el.addEventListener("pointermove", (event) => {
    if (!event.target.matches(".role-mark > [aria-label]")) return tip.remove();
    tip.textContent = event.target.getAttribute("aria-label");
    document.body.append(tip);
    tip.style.left = `${Math.max(4, Math.min(event.clientX + 14, innerWidth - tip.offsetWidth - 8))}px`;
    const below = event.clientY + 18;
    const fits = below + tip.offsetHeight < innerHeight;
    tip.style.top = `${fits ? below : event.clientY - tip.offsetHeight - 10}px`;
  });
  for (const name of ["pointerleave", "pointerdown"]) el.addEventListener(name, () => tip.remove());

  model.on("change:svg", draw);
  model.on("change:marked change:row_keys", mark);
  draw();
  return () => {
    tip.remove();
    window.removeEventListener("keydown", step, true);
  };
}

export default { render };
