// Builds elements. Text only ever enters the page as text nodes, never as markup.

const byId = (id) => document.getElementById(id);

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== null && value !== undefined) element.setAttribute(name, value);
  }
  for (const child of children.flat()) if (child) element.append(child);
  return element;
}

function html(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

function svg(tag, attributes = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** A Part of scene.py: its boxes in one group, which can fade as a whole, then its text. */
function drawPart({ boxes, texts }) {
  return [svg("g", { class: "boxes" }, boxes.map(drawBox)), ...texts.map(drawText)];
}

function drawBox([x, y, width, height, fill, radius, stroke, strokeWidth, dashed]) {
  const rx = Math.min(radius, width / 2, height / 2);
  const line = { stroke, "stroke-width": strokeWidth, "stroke-dasharray": dashed ? "3 3" : null };
  return svg("rect", { x, y, width, height, rx, fill: fill ?? "none", ...line });
}

function drawText([x, y, text, textLength, size, bold, fill]) {
  const font = { "font-size": size, "font-weight": bold ? "bold" : null };
  return svg("text", { x, y, textLength, lengthAdjust: "spacingAndGlyphs", fill, ...font }, text);
}

function bar(share, colour) {
  const width = `${100 * Math.min(Math.max(share, 0), 1)}%`;
  return html("span", { class: "bar" }, html("i", { style: `width:${width};background:${colour}` }));
}

function swatch(colour) {
  return html("i", { class: "swatch", style: `background:${colour}` });
}

/** A table whose first cell heads each row. */
function table(headers, rows) {
  const line = ([name, ...cells]) =>
    html("tr", {}, html("th", { scope: "row" }, name), cells.map((cell) => html("td", {}, cell)));
  const head = html("tr", {}, headers.map((text) => html("th", { scope: "col" }, text)));
  return html("table", { class: "figures" }, html("thead", {}, head), html("tbody", {}, rows.map(line)));
}

function percent(share) {
  if (share >= 0.9995 && share < 1 - 1e-9) return ">99.9%";
  return share > 1e-9 && share <= 0.0005 ? "<0.1%" : `${Number((100 * share).toFixed(1))}%`;
}

function figure(number, digits) {
  const size = Math.abs(number);
  if (size && (size < 1e-6 || size >= 1e15)) return number.toPrecision(digits);
  const precision = size >= 10 ** digits ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: digits };
  return number.toLocaleString("en-US", precision);
}

const amount = (count) => count.toLocaleString("en-US", { maximumFractionDigits: 2 });
