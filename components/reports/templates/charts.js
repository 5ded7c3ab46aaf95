// Draws each chart of an offline page into the element of its name.
(() => {
  const { charts, chartConfig } = JSON.parse(document.getElementById("data").textContent);
  for (const [name, { data, layout }] of Object.entries(charts)) Plotly.newPlot(name, data, layout, chartConfig);
})();
