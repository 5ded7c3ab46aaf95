// The shapes that are drawn over a map: dots for users, diamonds for items, and the marks of a selection.
// Each function takes pixels, or a `project` from the map's coordinates to pixels.
(() => {
  const tastemap = (window.tastemap ??= {});
  const [INK, MUTED, ACCENT] = ["#1d2433", "#5f6b7c", "#3b5bdb"];
  const DEVIATIONS = 2;
  const FOCUS_RADIUS = 6;
  const TINTED = 100; // pixels. Filling a ring with a larger radius would hide the territories' colours
  const FEW = 100; // points, which are then marked larger
  const RINGED = 25; // points, which then get a ring each

  const finite = ([x, y]) => Number.isFinite(x + y);
  const line = (pixels) =>
    pixels.every(finite) ? `M${pixels.map(([x, y]) => `${x.toFixed(1)},${y.toFixed(1)}`).join("L")}` : "";
  const path = (d, style) => tastemap.svg("path", { d, fill: "none", ...style });
  const darker = (hex, by) => `rgb(${[1, 3, 5].map((at) => Math.round(by * parseInt(hex.substr(at, 2), 16)))})`;

  // The outline of one point. A diamond reaches further than a dot, as in Plotly, so that both look as large.
  function symbol([x, y], side, radius) {
    const r = Number((side === "items" ? radius * 1.3 : radius).toFixed(1));
    const start = `M${(x - r).toFixed(1)},${y.toFixed(1)}`;
    if (side === "items") return `${start}l${r},-${r} ${r},${r} -${r},${r}z`;
    return `${start}a${r},${r} 0 1 0 ${2 * r},0a${r},${r} 0 1 0 -${2 * r},0`;
  }

  function dots(pixels, side, radius, colour, edge = 1, stroke = "white") {
    const d = pixels.filter(finite).map((pixel) => symbol(pixel, side, radius));
    return path(d.join(""), { fill: colour, stroke, "stroke-width": edge, "paint-order": "stroke" });
  }

  // The plot's own points that lie in the frame's box, as shapes, for a picture that Plotly does not draw.
  function points({ traces, project, box, solidity }) {
    const found = traces.flatMap(({ x, y, z, meta, marker, customdata }) =>
      customdata.map((_, i) => ({ pixel: project([x[i], y[i], z?.[i]]), side: meta.side, marker, i })),
    );
    const inside = found.filter(({ pixel }) => tastemap.boxes.holds(box, pixel));
    inside.sort((a, b) => (b.pixel[2] ?? 0) - (a.pixel[2] ?? 0)); // in 3D, the furthest first
    const shapes = inside.map(({ pixel, side, marker, i }) => {
      const d = symbol(pixel, side, (solidity * (marker.size[i] ?? marker.size)) / 2);
      return tastemap.svg("path", { class: "point", d, fill: marker.color, "fill-opacity": marker.opacity });
    });
    return { layer: tastemap.svg("g", {}, ...shapes), outside: found.length - inside.length };
  }

  // How far a point might move: one ring for each pair of axes, so an ellipse in 2D and an ellipsoid in 3D.
  function uncertainty({ at, spread, colour = ACCENT }, project) {
    const ring = (a, b) =>
      Array.from({ length: 49 }, (_, step) => {
        const point = [...at];
        point[a] += DEVIATIONS * spread[a] * Math.cos((step * Math.PI) / 24);
        point[b] += DEVIATIONS * spread[b] * Math.sin((step * Math.PI) / 24);
        return project(point);
      });
    const rings = at.length === 2 ? [ring(0, 1)] : [ring(0, 1), ring(0, 2), ring(1, 2)];
    const style = { class: "ellipse", stroke: INK, "stroke-dasharray": "4 3", "stroke-opacity": 0.6 };
    const fill = ringRadius({ at, spread }, project) < TINTED ? colour : "none";
    return rings.map((pixels) => path(line(pixels), { ...style, fill, "fill-opacity": 0.1 }));
  }

  function ringRadius({ at, spread }, project) {
    const [[x, y], [edgeX, edgeY]] = [at, [at[0] + DEVIATIONS * spread[0], ...at.slice(1)]].map(project);
    return Math.hypot(edgeX - x, edgeY - y);
  }

  const ringShows = (focus, project) => ringRadius(focus, project) > FOCUS_RADIUS + 3;

  // The selected point, in its own colour within a dark edge. An idea, which has no row yet, is hollow.
  function focusMark({ side, row, colour = ACCENT }, pixel) {
    const edge = dots([pixel], side, FOCUS_RADIUS + 2, INK, 3);
    const middle = dots([pixel], side, FOCUS_RADIUS - 1, row === null ? "white" : colour, 2);
    return tastemap.svg("g", { class: row === null ? "chosen idea" : "chosen" }, edge, middle);
  }

  const isFew = (group) => group.at.length <= FEW && (group.side === "users" || group.beacon);

  function radiusOf(group) {
    if (isFew(group) && group.side === "users") return 4.5;
    return group.at.length > 2 * FEW ? 2.6 : 3.4;
  }

  // A group has one `colour`, or `colours` with one for each point.
  function groupMarks(group, project) {
    const [pixels, radius] = [group.at.map(project), radiusOf(group)];
    const inks = [...new Set(group.colours ?? [group.colour])];
    return inks.flatMap((ink) => {
      const own = pixels.filter((_, i) => (group.colours?.[i] ?? ink) === ink);
      const marks = dots(own, group.side, radius, ink, radius / 2.4);
      return isFew(group) && pixels.length <= RINGED ? [dots(own, "users", 11, "none", 1.5, ink), marks] : [marks];
    });
  }

  // All that shows a selection, from the bottom up. The first group is on top of the others.
  function selection({ focus, groups, links = [], outlines = [] }, project) {
    const joined = (runs) => runs.map((run) => line(run.map(project))).join("");
    const closed = outlines.map((run) => [...run, run[0]]);
    return [
      path(joined(closed), { class: "outline", stroke: INK, "stroke-dasharray": "5 4" }),
      path(joined(links), { class: "links", stroke: ACCENT, "stroke-opacity": links.length > 20 ? 0.22 : 0.45 }),
      ...(focus ? uncertainty(focus, project) : []),
      tastemap.svg("g", { class: "lit" }, ...groups.toReversed().flatMap((group) => groupMarks(group, project))),
      ...(focus ? [focusMark(focus, project(focus.at))] : []),
    ];
  }

  // The marked points, the focus first, with what picking.js and the names need to know of each.
  function targets({ focus, groups }, project) {
    const marked = groups.flatMap((group) =>
      group.rows.map((row, i) => ({
        side: group.side,
        row,
        name: group.names[i],
        label: group.labels[i],
        note: group.key,
        colour: group.colours?.[i] ?? group.colour,
        at: group.at[i],
        pixel: project(group.at[i]),
        radius: radiusOf(group),
        rank: i,
        kept: isFew(group), // whether names keep clear of it
      })),
    );
    if (!focus) return marked;
    return [
      { ...focus, isFocus: true, note: "Selected", pixel: project(focus.at), radius: FOCUS_RADIUS + 2 },
      ...marked,
    ];
  }

  tastemap.inks = { INK, MUTED, ACCENT, darker };
  tastemap.shapes = { line, path, symbol, dots, points, ringShows, focusMark, selection, targets };
})();
