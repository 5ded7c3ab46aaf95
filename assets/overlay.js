// An SVG layer over each map, with its names and the selection. Redrawing it takes milliseconds, where redrawing the
// points takes seconds without a graphics card. It needs labels.js and projection.js, but not Dash.
(() => {
  const tastemap = (window.tastemap ??= {});
  const INK = "#1d2433";
  const SELECTED = "#d55e00";
  const DEVIATIONS = 2;
  const AREA_PER_NAME = 20000; // square pixels
  const MOST_TRIED = 400;
  const MOST_MARKED = 60;
  const SMALL_REGION = 48; // pixels from its middle to its top
  const famous = new WeakMap();

  const finite = ([x, y]) => Number.isFinite(x + y);
  const line = (points) => (points.every(finite) ? `M${points.map((at) => at.map((v) => v.toFixed(1))).join("L")}` : "");
  const path = (d, style) => tastemap.svg("path", { d, fill: "none", ...style });
  const item = (row) => ({ selection: { kind: "item", row } });
  const short = (name) => [tastemap.abridge(tastemap.unescape(name))];

  function dots(points, side, radius, colour, edge = 1, stroke = "white") {
    const r = side === "items" ? radius * 1.3 : radius;
    const shape = side === "items" ? `l${r},-${r} ${r},${r} -${r},${r}z` : `a${r},${r} 0 1 0 ${2 * r},0a${r},${r} 0 1 0 -${2 * r},0`;
    const d = points.filter(finite).map(([x, y]) => `M${(x - r).toFixed(1)},${y.toFixed(1)}${shape}`);
    return path(d.join(""), { fill: colour, stroke, "stroke-width": edge });
  }

  // One ring for each pair of axes: an ellipse in 2D, and the outline of an ellipsoid in 3D.
  function ellipse({ at, spread }, project) {
    const ring = ([a, b]) =>
      Array.from({ length: 49 }, (_, step) => {
        const point = [...at];
        point[a] += DEVIATIONS * spread[a] * Math.cos((step * Math.PI) / 24);
        point[b] += DEVIATIONS * spread[b] * Math.sin((step * Math.PI) / 24);
        return project(point);
      });
    const planes = at.length === 2 ? [[0, 1]] : [[0, 1], [0, 2], [1, 2]];
    const style = { class: "ellipse", stroke: SELECTED, "stroke-dasharray": "4 3", fill: SELECTED, "fill-opacity": 0.1 };
    return planes.map((axes) => path(line(ring(axes)), style));
  }

  function shapes({ focus, groups = [], links = [], outlines = [] }, project) {
    const joined = (runs) => runs.map((run) => line(run.map(project))).join("");
    const radius = (group) => (group.at.length > 200 ? 2.6 : 4);
    return [
      path(joined(outlines.map((run) => [...run, run[0]])), { class: "outline", stroke: INK, "stroke-dasharray": "5 4" }),
      path(joined(links), { class: "links", stroke: "#3b5bdb", "stroke-opacity": 0.3 }),
      ...(focus ? ellipse(focus, project) : []),
      tastemap.svg("g", { class: "lit" }, ...groups.map((g) => dots(g.at.map(project), g.side, radius(g), g.colour, radius(g) / 4)).reverse()),
      ...(focus ? [dots([project(focus.at)], focus.side, 7.5, SELECTED, 2)] : []),
    ];
  }

  // The legend of the marks, in the lower left corner.
  function key({ focus, groups = [] }, labels) {
    const entries = [...(focus ? [{ side: focus.side, colour: SELECTED, key: "Selected" }] : []), ...groups];
    if (!groups.length) return [];
    const [left, bottom] = [0, labels.box.bottom];
    const top = bottom - 14 - 20 * entries.length;
    const width = 44 + Math.max(...entries.map((entry) => tastemap.textWidth(entry.key, `12px ${labels.family}`)));
    labels.taken.push({ left, top, right: left + width + 8, bottom });
    return [
      tastemap.svg("rect", { x: left + 8, y: top, width, height: bottom - top - 6, fill: "white", opacity: 0.88 }),
      ...entries.flatMap((entry, place) => [
        dots([[left + 28, top + 14 + 20 * place]], entry.side, 5, entry.colour),
        tastemap.svg("text", { x: left + 46, y: top + 18 + 20 * place, "font-size": 12, fill: INK }, entry.key),
      ]),
    ];
  }

  // The first few names of each group are always written, on a leader line if need be.
  function nameSelection({ focus, groups = [] }, labels, project) {
    const style = { kind: "marked", size: 11.5, weight: 550, clearance: 7 };
    const named = groups.filter((group) => group.names.length);
    for (const { at } of named) at.slice(0, MOST_MARKED).forEach((point) => labels.avoid(project(point), 4));
    if (focus) {
      labels.avoid(project(focus.at), 8);
      const bold = { kind: "focus", size: 14, weight: 700, colour: darker(SELECTED), spots: "anywhere", clearance: 12 };
      labels.write(short(focus.name), project(focus.at), bold);
    }
    for (const { names, at, rows, colour } of named) {
      names.slice(0, MOST_MARKED).forEach((name, i) => {
        labels.write(short(name), project(at[i]), { ...style, colour: darker(colour, 0.55), spots: i < 10 ? "anywhere" : "around", sets: item(rows[i]) });
      });
    }
  }

  function nameRegions(regions, labels, project, dimmed) {
    const size = labels.box.right - labels.box.left > 700 ? 15.5 : 12.5;
    for (const { name, at, top, colour, segment } of regions) {
      const lines = tastemap.wrap(tastemap.unescape(name));
      const [middle, edge] = [project(at), project(top)];
      const small = Math.abs(middle[1] - edge[1]) < SMALL_REGION;
      const sets = { selection: { kind: "group", group: { segment }, versus: null } };
      const style = { kind: "region", size, weight: 700, colour: dimmed ? "#8791a1" : darker(colour), gap: 3, sets };
      if (small && labels.write(lines, edge, { ...style, spots: "above", clearance: 4 })) continue;
      labels.write(lines, middle, { ...style, spots: dimmed ? "on" : "over" });
    }
  }

  const darker = (hex, by = 0.72) => `rgb(${[1, 3, 5].map((at) => Math.round(by * parseInt(hex.substr(at, 2), 16)))})`;

  // The drawn items, largest first. An item's size grows with its likes.
  function byFame(traces) {
    if (!famous.has(traces)) {
      const items = traces.filter((trace) => trace.meta?.side === "items" && trace.visible === true);
      const all = items.flatMap(({ x, y, z, text, customdata, marker }) =>
        text.map((name, i) => ({ name, row: customdata[i], size: marker.size[i], at: z ? [x[i], y[i], z[i]] : [x[i], y[i]] })),
      );
      famous.set(traces, all.sort((a, b) => b.size - a.size));
    }
    return famous.get(traces);
  }

  function nameItems(traces, labels, project) {
    const { left, right, top, bottom } = labels.box;
    const style = { kind: "item", size: 10.5, weight: 500, colour: "#39445a", spots: "around", gap: 8 };
    let [room, tries] = [((right - left) * (bottom - top)) / AREA_PER_NAME, MOST_TRIED];
    for (const { name, row, size, at } of byFame(traces)) {
      const [x, y] = project(at);
      if (!(x > left && x < right && y > top && y < bottom)) continue;
      if (labels.write(short(name), [x, y], { ...style, clearance: size / 2 + 1, sets: item(row) })) {
        labels.layer.prepend(dots([[x, y]], "items", size / 2 + 0.6, "none", 1, style.colour));
        room -= 1;
      }
      if (room < 1 || !--tries) return;
    }
  }

  // What already covers the plot: its legend and any buttons.
  function covered(gd) {
    const origin = gd.getBoundingClientRect();
    return [...(gd.closest("#map-frame") ?? gd).querySelectorAll(".legend, .map-tools")].map((element) => {
      const { left, right, top, bottom } = element.getBoundingClientRect();
      return { left: left - origin.left, right: right - origin.left, top: top - origin.top, bottom: bottom - origin.top };
    });
  }

  function layerOf(gd) {
    let layer = gd.querySelector(".overlay");
    if (!layer) {
      layer = tastemap.svg("svg", { class: "overlay", style: "position:absolute;left:0;top:0;pointer-events:none" });
      const forward = (event) => gd.querySelector(".nsewdrag, .gl-container canvas").dispatchEvent(new WheelEvent("wheel", event));
      layer.addEventListener("wheel", (event) => gd._context.scrollZoom === true && (event.preventDefault(), forward(event)));
      gd.querySelector(".gl-container").after(layer);
    }
    return layer;
  }

  function draw(gd) {
    const meta = gd.layout?.meta;
    const frame = meta?.marks && tastemap.frame(gd);
    if (!frame) return gd.querySelector(".overlay")?.remove();
    const { width, height, box, project, dims, traces } = frame;
    const marks = gd.marks && (gd.marks.dims ?? dims) === dims ? gd.marks : meta.marks;
    const dimmed = Boolean(marks.groups?.length);
    const family = gd.layout.template.layout.font.family;
    const labels = new tastemap.Labels(box, family, covered(gd));
    const legend = key(marks, labels);
    nameSelection(marks, labels, project);
    nameRegions(meta.regions, labels, project, dimmed);
    if (meta.labels && !dimmed) nameItems(traces, labels, project);

    const layer = layerOf(gd);
    Object.entries({ width, height, "font-family": family }).forEach((pair) => layer.setAttribute(...pair));
    layer.replaceChildren(...shapes(marks, project), labels.layer, ...legend);
    gd.classList.toggle("dimmed", dimmed);
  }

  // `data-drawn` and `data-marked` count the redraws of the points and of the selection, for scripts to wait on.
  const count = (gd, name) => (gd.dataset[name] = Number(gd.dataset[name] ?? 0) + 1);

  function attach(gd) {
    const drawn = () => {
      tastemap.onCameraMove(gd, () => draw(gd));
      draw(gd);
      count(gd, "drawn");
    };
    if (gd.overlaid) return;
    gd.overlaid = true;
    gd.on("plotly_afterplot", drawn);
    for (const moved of ["plotly_relayouting", "plotly_relayout"]) gd.on(moved, () => draw(gd));
    drawn();
  }

  function mark(gd, marks) {
    gd.marks = marks;
    draw(gd);
    count(gd, "marked");
  }

  tastemap.overlay = { attach, mark };
  addEventListener("DOMContentLoaded", () => tastemap.onPlot(attach));
})();
