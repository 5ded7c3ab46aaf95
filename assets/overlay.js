// An SVG layer over each map, with its names and the selection. Redrawing it takes milliseconds, where redrawing the
// points takes seconds without a graphics card. It needs no Dash.
(() => {
  const tastemap = (window.tastemap ??= {});
  const INK = "#1d2433";
  const SELECTED = "#d55e00";
  const DEVIATIONS = 2;
  const FOCUS_RADIUS = 6.5;
  const FEW = 100; // points, which are then marked larger and ringed

  const finite = ([x, y]) => Number.isFinite(x + y);
  const line = (points) =>
    points.every(finite) ? `M${points.map(([x, y]) => `${x.toFixed(1)},${y.toFixed(1)}`).join("L")}` : "";
  const path = (d, style) => tastemap.svg("path", { d, fill: "none", ...style });

  function dots(points, side, radius, colour, edge = 1, stroke = "white") {
    const r = side === "items" ? radius * 1.3 : radius;
    const shape =
      side === "items"
        ? `l${r},-${r} ${r},${r} -${r},${r}z`
        : `a${r},${r} 0 1 0 ${2 * r},0a${r},${r} 0 1 0 -${2 * r},0`;
    const d = points.filter(finite).map(([x, y]) => `M${(x - r).toFixed(1)},${y.toFixed(1)}${shape}`);
    return path(d.join(""), { fill: colour, stroke, "stroke-width": edge, "paint-order": "stroke" });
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
    const planes =
      at.length === 2
        ? [[0, 1]]
        : [
            [0, 1],
            [0, 2],
            [1, 2],
          ];
    const style = {
      class: "ellipse",
      stroke: SELECTED,
      "stroke-dasharray": "4 3",
      fill: SELECTED,
      "fill-opacity": 0.1,
    };
    return planes.map((axes) => path(line(ring(axes)), style));
  }

  const isFew = (group) => group.at.length <= FEW && (group.side === "users" || group.beacon);
  const radiusOf = (group) => (isFew(group) ? 5 : group.at.length > 200 ? 2.6 : 3.8);

  // A few points among thousands get a ring each. The first group is on top.
  function lit(groups, project) {
    const drawn = groups.toReversed().flatMap((group) => {
      const [pixels, radius] = [group.at.map(project), radiusOf(group)];
      const rings = isFew(group) && group.at.length <= 25 ? [dots(pixels, "users", 11, "none", 1.5, group.colour)] : [];
      return [...rings, dots(pixels, group.side, radius, group.colour, radius / 1.6)];
    });
    return tastemap.svg("g", { class: "lit" }, ...drawn);
  }

  function shapes({ focus, groups = [], links = [], outlines = [] }, beacons, project) {
    const joined = (runs) => runs.map((run) => line(run.map(project))).join("");
    const closed = outlines.map((run) => [...run, run[0]]);
    return [
      path(joined(closed), { class: "outline", stroke: INK, "stroke-dasharray": "5 4" }),
      path(joined(links), { class: "links", stroke: "#3b5bdb", "stroke-opacity": links.length > 20 ? 0.28 : 0.6 }),
      ...(focus ? ellipse(focus, project) : []),
      lit([...groups, ...beacons], project),
      ...(focus ? [dots([project(focus.at)], focus.side, FOCUS_RADIUS, SELECTED, 3)] : []),
    ];
  }

  // What picking.js may find on this layer.
  function targets({ focus, groups = [] }, beacons, project) {
    const marked = [...groups, ...beacons].flatMap((group) =>
      group.rows.map((row, i) => {
        const { side, names, key, at } = group;
        return { side, row, name: names[i], note: key, pixel: project(at[i]), radius: radiusOf(group) };
      }),
    );
    return focus ? [{ ...focus, note: "Selected", pixel: project(focus.at), radius: FOCUS_RADIUS }, ...marked] : marked;
  }

  function ringShows({ at, spread }, project) {
    const [[x, y], [edgeX, edgeY]] = [at, [at[0] + DEVIATIONS * spread[0], ...at.slice(1)]].map(project);
    return Math.hypot(edgeX - x, edgeY - y) > 9; // pixels that the marker covers
  }

  // The legend of the marks, in the lower left corner.
  function key({ focus, groups = [] }, labels, project) {
    const entries = [
      ...(focus
        ? [
            {
              side: focus.side,
              colour: SELECTED,
              key: ringShows(focus, project) ? `Selected${focus.ring ?? ""}` : "Selected",
            },
          ]
        : []),
      ...groups.map((group) => ({ ...group, key: group.size ? `${group.key} (${group.size})` : group.key })),
    ];
    if (!entries.length) return [];
    const [left, bottom] = [0, labels.box.bottom];
    const top = bottom - 14 - 20 * entries.length;
    const width =
      44 + Math.max(...entries.map((entry) => tastemap.block(entry.key, { size: 12, family: labels.family }).width));
    labels.taken.push({ left, top, right: left + width + 8, bottom });
    return [
      tastemap.svg("rect", { x: left + 8, y: top, width, height: bottom - top - 6, fill: "white", opacity: 0.88 }),
      ...entries.flatMap((entry, place) => [
        dots([[left + 28, top + 14 + 20 * place]], entry.side, 5, entry.colour),
        tastemap.svg("text", { x: left + 46, y: top + 18 + 20 * place, "font-size": 12, fill: INK }, entry.key),
      ]),
    ];
  }

  // What already covers the plot: its legend and any buttons.
  function covered(gd) {
    const origin = gd.getBoundingClientRect();
    return [...(gd.closest(".map-frame") ?? gd).querySelectorAll(".legend, .map-tools, #map-shown:not(:empty)")].map(
      (element) => {
        const { left, right, top, bottom } = element.getBoundingClientRect();
        return {
          left: left - origin.left,
          right: right - origin.left,
          top: top - origin.top,
          bottom: bottom - origin.top,
        };
      },
    );
  }

  function layerOf(gd) {
    let layer = gd.querySelector(".overlay");
    if (!layer) {
      layer = tastemap.svg("svg", { class: "overlay", style: "position:absolute;left:0;top:0;pointer-events:none" });
      const forward = (event) =>
        gd.querySelector(".nsewdrag, .gl-container canvas").dispatchEvent(new WheelEvent("wheel", event));
      layer.addEventListener(
        "wheel",
        (event) => gd._context.scrollZoom === true && (event.preventDefault(), forward(event)),
      );
      gd.querySelector(".gl-container").after(layer);
    }
    return layer;
  }

  // The points recede beneath a selection, and their legend with them. The wash also recedes on zooming in, where it would be a flat colour.
  function fade(gd, opacity, ranges) {
    const wash = gd.layout.images?.[0];
    const seen = wash && ranges ? Math.abs(ranges[3] - ranges[2]) / wash.sizey : 1;
    gd.faded = { points: opacity, wash: opacity * Math.min(1, 0.15 + 1.2 * seen) };
    const points = gd.querySelectorAll(".gl-container canvas, .scatterlayer, .legendpoints");
    gd.closest("#compare-maps")?.style.setProperty("--points", opacity);
    for (const layer of points) layer.style.opacity = opacity;
    for (const layer of gd.querySelectorAll(".imagelayer")) layer.style.opacity = gd.faded.wash;
  }

  function draw(gd) {
    const meta = gd.layout?.meta;
    const frame = meta?.regions && tastemap.frame(gd);
    if (!frame) return gd.querySelector(".overlay")?.remove();
    const { width, height, box, project, dims, traces, solidity } = frame;
    const marks = gd.marks && (gd.marks.dims ?? dims) === dims ? gd.marks : {};
    const beacons = meta.beacons.map((group) => ({ ...group, beacon: true }));
    const dimmed = Boolean(marks.focus || marks.groups?.length);
    const family = gd.layout.template.layout.font.family;
    const labels = new tastemap.Labels(box, family, covered(gd));
    const legend = key(marks, labels, project);
    const keepClear = ({ at }) => at.slice(0, FEW).forEach((point) => labels.avoid(project(point), 6));
    beacons.forEach(keepClear);
    tastemap.name.selection(marks, labels, project, SELECTED);
    marks.groups?.filter((group) => isFew(group) && !group.labels.length).forEach(keepClear);
    tastemap.name.regions(meta.regions, labels, project, dimmed, Boolean(marks.focus));
    const named = dimmed ? [] : tastemap.name.items(traces, labels, project, solidity);
    const rings = named.map(({ pixel, radius, colour }) => dots([pixel], "items", radius, colour, 2, INK));
    gd.targets = [...targets(marks, beacons, project), ...named];

    const layer = layerOf(gd);
    Object.entries({ width, height, "font-family": family }).forEach((pair) => layer.setAttribute(...pair));
    layer.replaceChildren(...rings, ...shapes(marks, beacons, project), labels.layer, ...legend);
    fade(gd, dimmed ? meta.dimmed : 1, frame.ranges);
  }

  // `data-drawn` and `data-marked` count the redraws of the points and of the selection, for scripts to wait on.
  const count = (gd, name) => (gd.dataset[name] = Number(gd.dataset[name] ?? 0) + 1);

  function attach(gd) {
    const drawn = () => {
      tastemap.watchCamera(gd);
      draw(gd);
      count(gd, "drawn");
    };
    if (gd.overlaid) return;
    gd.overlaid = true;
    gd.on("plotly_afterplot", drawn);
    for (const moved of ["plotly_relayouting", "plotly_relayout", "tastemap_camera"]) gd.on(moved, () => draw(gd));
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
