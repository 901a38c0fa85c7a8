const drawings = JSON.parse(document.getElementById("drawings").textContent);
const INK = "#16232F";

// The dashboard's figure at this size, with its type, lines and dots enlarged by `scale`.
function sized(number, { width, height, scale, tallest = Infinity, ink = INK }) {
  const figure = JSON.parse(JSON.stringify(drawings[number]), function (key, value) {
    const grows = key === "size" || key === "thickness" || (key === "width" && "color" in this);
    if (!grows) return value;
    return Array.isArray(value) ? value.map((each) => each * scale) : value * scale;
  });
  const { layout } = figure;
  Object.assign(layout, { width, height: height ?? Math.min(layout.height * scale, layout.yaxis.ticktext ? Infinity : tallest) });
  Object.assign(layout.font, { color: ink, family: getComputedStyle(document.body).fontFamily });
  for (const side in layout.margin) layout.margin[side] *= scale;
  for (const axis of [layout.xaxis, layout.yaxis]) {
    Object.assign(axis, { ticks: "outside", ticklen: 6 * scale, tickcolor: "rgba(0, 0, 0, 0)" });
    axis.title = { ...axis.title, standoff: 12 * scale, font: { size: layout.font.size } };
  }
  // On a wide page the key stands beside a curve, which leaves the curve its height.
  if (layout.legend?.yref === "container" && layout.yaxis.showticklabels !== false) {
    layout.legend = { x: 1.03, y: 0.5, yanchor: "middle", font: layout.legend.font, traceorder: "normal" };
  } else if (layout.legend) {
    layout.legend.font = { size: layout.font.size };
  }
  return figure;
}

function draw(place, size) {
  const { data, layout } = sized(place.dataset.chart, size);
  return Plotly.newPlot(place, data, layout, { staticPlot: true });
}

function save(place, format) {
  const figure = sized(place.dataset.chart, { width: 900, scale: 1 });
  figure.layout.paper_bgcolor = "white";
  const filename = place.dataset.name.toLowerCase().replace(/[^\p{L}\d]+/gu, "-");
  const { width, height } = figure.layout;
  return Plotly.downloadImage(figure, { format, filename, width, height, scale: format === "png" ? 3 : 1 });
}
