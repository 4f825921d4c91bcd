// Saving a chart or the flow as a picture.

function offerFile(name, content) {
  const link = document.createElement("a");
  link.href = typeof content === "string" ? content : URL.createObjectURL(content);
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

function fileName(title, format) {
  return `${title.normalize("NFKC").replace(/[^\p{L}\p{N}]+/gu, "-").replace(/^-|-$/g, "").toLowerCase()}.${format}`;
}

async function saveDrawing(svg, title, format) {
  let content = new Blob([svg], { type: "image/svg+xml" });
  if (format === "png") {
    const image = Object.assign(new Image(), { src: `data:image/svg+xml,${encodeURIComponent(svg)}` });
    await image.decode();
    const scale = Math.min(2.5, 16_000 / Math.max(image.width, image.height));
    const canvas = Object.assign(document.createElement("canvas"), { width: image.width * scale, height: image.height * scale });
    canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
    content = await new Promise((done) => canvas.toBlob(done));
  }
  offerFile(fileName(title, format), content);
}

// A chart's picture in dark ink whatever the page's theme, with the page's legend.
function standingAlone(svg, legend) {
  const xml = svg.replace(/[^\t\n\r -\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/gu, " ");
  const picture = new DOMParser().parseFromString(xml, "image/svg+xml").documentElement;
  const add = (name, attributes) => {
    const element = picture.appendChild(picture.ownerDocument.createElementNS(picture.namespaceURI, name));
    for (const entry of Object.entries(attributes)) element.setAttribute(...entry);
    return element;
  };
  const [width, top] = ["width", "height"].map((name) => Number(picture.getAttribute(name)));
  let [x, height] = [width, top];
  for (const item of legend) {
    const needs = 42 + 6 * item.textContent.length;
    if (x + needs > width) [x, height] = [12, height + 20];
    const look = Object.fromEntries([...item.querySelector("path").attributes].map(({ name, value }) => [name, value]));
    add("path", { ...look, transform: `translate(${x} ${height - 20})` });
    add("text", { x: x + 27, y: height - 11, "font-size": 11, "font-family": "sans-serif" }).textContent = item.textContent;
    x += needs;
  }
  picture.prepend(add("rect", { width, height, fill: "white" }));
  for (const entry of Object.entries({ height, viewBox: `0 0 ${width} ${height}`, color: "black" })) picture.setAttribute(...entry);
  return new XMLSerializer().serializeToString(picture);
}

// For the PNG and SVG buttons of a figure, which holds a chart or the flow diagram.
async function savePicture(button, charts) {
  const figure = button.closest("figure");
  const chart = charts.get(figure.querySelector("[data-chart]"));
  const format = button.dataset.picture;
  if (!chart) return saveDrawing(figure.querySelector("[data-svg]").dataset.svg, "flow", format);
  return saveDrawing(standingAlone(await chart.picture(), figure.querySelectorAll(".legend li")), chart.chart.title, format);
}
