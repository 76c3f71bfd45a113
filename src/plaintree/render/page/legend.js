// The key under the tree, and the names of classes in their colours.

function className(model, label) {
  return html("span", { class: "named" }, swatch(model.colours[label]), model.classes[label]);
}

function drawLegend(model) {
  const entries = model.classes.map((_, label) => className(model, label));
  if (model.ramp) {
    const { low, high, colours } = model.ramp;
    const ramp = html("i", { class: "ramp", style: `background:linear-gradient(to right, ${colours})` });
    entries.push(html("span", { class: "named" }, low, ramp, high));
  }
  byId("legend").replaceChildren(html("b", {}, model.target), ...entries);
  byId("guide").textContent = model.guide;
}
