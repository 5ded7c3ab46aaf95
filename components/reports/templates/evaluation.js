// Draws each chart of an evaluation into the element of its name.
const { charts, config } = JSON.parse(document.getElementById("data").textContent);
for (const [name, { data, layout }] of Object.entries(charts)) Plotly.newPlot(name, data, layout, config);
