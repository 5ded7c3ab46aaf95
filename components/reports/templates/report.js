// The report's map, search and neighbour list. It runs after assets/overlay.js, with no server.
(() => {
  const byId = (id) => document.getElementById(id);
  const { figure, config, words, undivided, ids, names, labels, at, neighbours } = JSON.parse(byId("data").textContent);
  const map = byId("map");
  const LISTED = 12;

  const escaped = (text) => Object.assign(document.createElement("p"), { textContent: text }).innerHTML;
  // As `folded` in models/analysis/items/search.py, so that the report finds what the app does.
  const folded = (text) =>
    [...text.normalize("NFKD").toLowerCase()]
      .map((letter) => undivided[letter] ?? letter)
      .join("")
      .replace(/[\u0300-\u036f'’]/g, "")
      .replace(/[ -/:-@[-`{-~]+/g, " ")
      .trim();
  const searchable = names.map((name, row) => ` ${folded(`${name} ${ids[row]}`)}`);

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
    const none = `Too few ${words.fans} in common with any other to show.`;
    list(names[row], rows.length ? `Similar ${words.items}, closest first.` : none, rows);
    const written = (texts) => rows.map((other) => escaped(texts[other]));
    const lit = { side: "items", colour: "#3b5bdb", key: `Similar ${words.items}`, rows };
    tastemap.overlay.mark(map, {
      focus: {
        side: "items",
        row,
        name: escaped(names[row]),
        label: escaped(labels[row]),
        at: at[row],
        spread: [0, 0],
      },
      groups: [{ ...lit, at: rows.map((other) => at[other]), names: written(names), labels: written(labels) }],
      links: rows.map((other) => [at[row], at[other]]),
    });
    map.scrollIntoView({ block: "nearest" });
  }

  function showSegment(segment) {
    const chosen = document.querySelector(`[data-segment="${segment}"]`);
    for (const line of chosen.parentNode.children) line.classList.toggle("chosen", line === chosen);
    chosen.scrollIntoView({ block: "center" });
  }

  // Exact ids and titles first, then matches at the starts of words, then the most liked.
  function matches(query) {
    const parts = query.split(" ").filter(Boolean);
    const exact = (row) => [ids[row], labels[row]].some((text) => folded(text) === query);
    const rank = (row) => 2 * exact(row) + parts.every((part) => searchable[row].includes(` ${part}`));
    const rows = [...names.keys()].filter((row) => parts.every((part) => searchable[row].includes(part)));
    const ranks = new Map(rows.map((row) => [row, query ? rank(row) : 0]));
    return rows.sort((a, b) => ranks.get(b) - ranks.get(a));
  }

  function search() {
    const query = folded(byId("search").value);
    const rows = matches(query).slice(0, LISTED);
    const advice = rows.length ? "Click one, here or on the map, to see what is similar." : "Try fewer words.";
    list(query ? `Matching ${words.items}` : `Most ${words.liked} ${words.items}`, advice, rows);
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
  Plotly.newPlot(map, figure.data, tastemap.regions.fitted(figure.layout, map.clientWidth), config).then(() => {
    tastemap.onPick(map, ({ row }) => showItem(row));
    search();
  });
})();
