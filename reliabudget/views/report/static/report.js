// Brings a saved report to life from the data packed into it.

async function unpacked(base64) {
  const bytes = Uint8Array.from(atob(base64), (char) => char.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
}

const { vega, charts, specs, lookup } = await unpacked(document.getElementById("packed").textContent);
if (lookup) playDecision(document.querySelector(".decision"), lookup);

const vegaEmbed = vegaFrom(vega);
const drawn = new Map();
for (const element of document.querySelectorAll("[data-chart]")) {
  const chart = charts[element.dataset.chart];
  drawn.set(element, new LiveChart(element, vegaEmbed));
  drawn.get(element).show(chart, specs[chart.spec]);
}

document.addEventListener("click", ({ target }) => {
  if (target.matches("[data-picture]")) savePicture(target, drawn);
  if (target.matches("[data-workflow]")) offerFile(target.dataset.workflow, new Blob([document.querySelector(".carried pre").textContent]));
});
