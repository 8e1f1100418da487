// Draws each [data-figure] with Plotly, in the colours of the present theme.
function token(name, element) {
  // Read back from a real property, which resolves light-dark().
  element.style.color = `var(--${name}, var(--chart-other))`;
  return getComputedStyle(element).color;
}

function draw(element) {
  const { data, layout } = JSON.parse(element.dataset.figure);
  const colour = (name) => token(name, element);
  for (const trace of data) {
    trace.marker = { size: 5, color: colour(`chart-${trace.meta}`), ...trace.marker };
    trace.line = { width: 2, color: trace.marker.color, ...trace.line };
  }
  const axis = { gridcolor: colour("line"), linecolor: colour("line"), zeroline: false, fixedrange: true, automargin: true };
  const themed = {
    margin: { t: 10, r: 10, b: 10, l: 10 },
    paper_bgcolor: "transparent",
    plot_bgcolor: "transparent",
    font: { family: getComputedStyle(element).fontFamily, size: 12, color: colour("muted") },
    hoverlabel: { bgcolor: colour("surface"), bordercolor: colour("line"), font: { color: colour("text") } },
    legend: { orientation: "h", x: 0, y: 1.02, yanchor: "bottom" },
    ...layout,
    xaxis: { ...axis, showgrid: false, ...layout.xaxis },
    yaxis: { ...axis, rangemode: "tozero", ...layout.yaxis },
  };
  Plotly.react(element, data, themed, { displayModeBar: false, responsive: true });
}

const drawAll = () => document.querySelectorAll("[data-figure]").forEach(draw);
document.addEventListener("zvonek:redraw", drawAll);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", drawAll);
drawAll();
