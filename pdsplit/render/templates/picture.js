// Shows a chart that Python drew. Its rows have tooltips, and a click or an arrow key picks one.
function render({ model, el }) {
  const tip = Object.assign(document.createElement("div"), { className: "pdsplit-tip" });
  const rows = () => [...el.querySelectorAll(".pick_marks > *")];
  el.classList.add("pdsplit-picture");
  el.tabIndex = 0;

  function mark() {
    rows().forEach((row, place) => row.classList.toggle("picked", place === model.get("picked")));
  }

  function draw() {
    tip.remove();
    el.innerHTML = model.get("svg");
    mark();
  }

  function pick(place) {
    model.set("picked", place);
    model.save_changes();
  }

  el.addEventListener("click", (event) => {
    const place = rows().indexOf(event.target);
    if (place >= 0) pick(place);
  });

  el.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step) return;
    event.preventDefault();
    event.stopPropagation();
    const place = model.get("picked") + step;
    if (place >= 0 && place < rows().length) pick(place);
    else model.send({ step });
  });
  el.dataset.lmSuppressShortcuts = "true"; // or JupyterLab takes the arrows to move between cells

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
  model.on("change:picked", mark);
  draw();
  return () => tip.remove();
}

export default { render };
