// The report's map, search and neighbour list. It runs after assets/overlay.js, with no server.
(() => {
  const byId = (id) => document.getElementById(id);
  const { figure, config, names, at, byFame, neighbours } = JSON.parse(byId("data").textContent);
  const map = byId("map");
  const LISTED = 12;

  const escaped = (text) => Object.assign(document.createElement("p"), { textContent: text }).innerHTML;
  const folded = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
  const searchable = names.map(folded);

  function entry(row) {
    const button = Object.assign(document.createElement("button"), { textContent: names[row] });
    button.dataset.item = row;
    const line = document.createElement("li");
    line.append(button);
    return line;
  }

  function list(heading, advice, rows) {
    byId("heading").textContent = heading;
    byId("advice").textContent = advice;
    byId("list").replaceChildren(...rows.map(entry));
  }

  function showItem(row) {
    const rows = neighbours[row];
    list(names[row], rows.length ? "Similar items, closest first." : "Too few likes to tell what is similar.", rows);
    const lit = { side: "items", colour: "#3b5bdb", key: "Similar items", rows };
    tastemap.overlay.mark(map, {
      focus: { side: "items", name: escaped(names[row]), at: at[row], spread: [0, 0] },
      groups: [{ ...lit, at: rows.map((other) => at[other]), names: rows.map((other) => escaped(names[other])) }],
      links: rows.map((other) => [at[row], at[other]]),
    });
    map.scrollIntoView({ block: "nearest" });
  }

  function showSegment(segment) {
    const lines = [...document.querySelectorAll("tbody tr")];
    lines.forEach((line, place) => line.classList.toggle("chosen", place === segment));
    lines[segment].scrollIntoView({ block: "center" });
  }

  function search() {
    const words = folded(byId("search").value).split(/\s+/).filter(Boolean);
    const rows = byFame.filter((row) => words.every((word) => searchable[row].includes(word))).slice(0, LISTED);
    const advice = rows.length ? "Click one, here or on the map, to see what is similar." : "Try fewer words.";
    list(words.length ? "Matching items" : "Most liked items", advice, rows);
    tastemap.overlay.mark(map, {});
  }

  document.addEventListener("click", ({ target }) => {
    const { item, set } = target.closest("[data-item], [data-set]")?.dataset ?? {};
    const selection = set && JSON.parse(set).selection;
    if (item) showItem(Number(item));
    else if (selection?.group) showSegment(selection.group.segment);
    else if (selection) showItem(selection.row);
  });
  byId("search").addEventListener("input", search);
  Plotly.newPlot(map, figure.data, figure.layout, config).then(() => {
    map.on("plotly_click", ({ points }) => showItem(points[0].customdata));
    search();
  });
})();
