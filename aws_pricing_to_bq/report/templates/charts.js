function draw() {
  const style = getComputedStyle(document.body);
  const line = style.getPropertyValue("--line");
  const axis = { automargin: true, fixedrange: true, gridcolor: line, zerolinecolor: line, ticklabelstandoff: 6 };
  for (const chart of document.querySelectorAll("[data-figure]")) {
    const { data, layout } = JSON.parse(chart.dataset.figure);
    Plotly.react(chart, data, {
      showlegend: false,
      ...layout,
      font: { family: style.fontFamily, size: 12, color: style.getPropertyValue("--muted") },
      paper_bgcolor: "transparent",
      plot_bgcolor: "transparent",
      margin: { l: 8, r: 16, t: 8, b: 8 },
      legend: { orientation: "h", traceorder: "normal", x: 0, y: 1.02, yanchor: "bottom" },
      xaxis: { ...axis, showgrid: false, ...layout.xaxis },
      yaxis: { ...axis, ...layout.yaxis },
    }, { displayModeBar: false, responsive: true });
  }
}
draw();
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", draw);
