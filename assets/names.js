// Which names go on a map: those of the selection, of the regions and of the best-known items in view.
(() => {
  const tastemap = (window.tastemap ??= {});
  const AREA_PER_NAME = 28000; // square pixels
  const ELBOW_ROOM = 40; // pixels between named items
  const MOST_TRIED = 400;
  const MOST_MARKED = 60;
  const SMALL_REGION = 30; // pixels from its middle to its top
  const famous = new WeakMap();

  const selecting = (side, row) => ({ selection: { kind: side.slice(0, -1), row } });

  // The first few names of each group are always written, on a leader line if need be.
  function nameSelection({ focus, groups = [] }, labels, project, selected) {
    const style = { kind: "marked", size: 11.5, weight: 550, clearance: 8 };
    const named = groups.filter((group) => group.labels.length);
    for (const { at } of named) at.slice(0, MOST_MARKED).forEach((point) => labels.avoid(project(point), 5));
    if (focus) {
      labels.avoid(project(focus.at), 8);
      const bold = { kind: "focus", size: 14, weight: 700, colour: darker(selected), spots: "anywhere", clearance: 12 };
      labels.write(focus.label, project(focus.at), { ...bold, sets: selecting(focus.side, focus.row) });
    }
    for (const { labels: names, side, at, rows, colour } of named) {
      names.slice(0, MOST_MARKED).forEach((name, i) => {
        labels.write(name, project(at[i]), {
          ...style,
          colour: darker(colour, 0.55),
          spots: i < 10 ? "anywhere" : "around",
          sets: selecting(side, rows[i]),
        });
      });
    }
  }

  // Where the names of a selection have taken its place, a region goes unnamed rather than be named over another.
  function nameRegions(regions, labels, project, dimmed, crowded) {
    const size = labels.box.right - labels.box.left > 700 ? 15.5 : 12.5;
    for (const { name, at, top, colour, segment } of regions) {
      const [middle, edge] = [project(at), project(top)];
      const small = Math.abs(middle[1] - edge[1]) < SMALL_REGION;
      const sets = { selection: { kind: "group", group: { segment }, versus: null } };
      const style = {
        kind: "region",
        size,
        widest: 11 * size,
        weight: 700,
        colour: dimmed ? "#8791a1" : darker(colour),
        gap: 3,
        sets,
      };
      if (small && labels.write(name, edge, { ...style, spots: "above", clearance: 4 })) continue;
      labels.write(name, middle, { ...style, spots: crowded ? "close" : "over" });
    }
  }

  const darker = (hex, by = 0.72) => `rgb(${[1, 3, 5].map((at) => Math.round(by * parseInt(hex.substr(at, 2), 16)))})`;

  // The drawn items, largest first. An item's size grows with its likes.
  function byFame(traces) {
    if (!famous.has(traces)) {
      const items = traces.filter((trace) => trace.meta?.side === "items" && trace.visible === true);
      const all = items.flatMap(({ x, y, z, meta, text, name: note, customdata, marker }) =>
        meta.labels.map((label, i) => ({
          label,
          note,
          name: text[i],
          colour: marker.color,
          row: customdata[i],
          size: marker.size[i],
          at: z ? [x[i], y[i], z[i]] : [x[i], y[i]],
        })),
      );
      famous.set(
        traces,
        all.sort((a, b) => b.size - a.size),
      );
    }
    return famous.get(traces);
  }

  // Returns the items that it named, as marks for overlay.js. Nothing covers one, so that it can always be clicked.
  function nameItems(traces, labels, project, solidity) {
    const { left, right, top, bottom } = labels.box;
    const style = { kind: "item", size: 10.5, weight: 500, colour: "#39445a", spots: "beside", gap: 4 };
    const room = ((right - left) * (bottom - top)) / AREA_PER_NAME;
    const named = [];
    let tries = MOST_TRIED;
    for (const item of byFame(traces)) {
      const [[x, y], radius] = [project(item.at), Math.max(3.5, (solidity * item.size) / 2)];
      if (!(x > left && x < right && y > top && y < bottom)) continue;
      if (named.length >= room || !--tries) break;
      if (named.some(({ pixel }) => Math.hypot(x - pixel[0], y - pixel[1]) < ELBOW_ROOM)) continue;
      if (!labels.isFree(tastemap.boxes.around(x, y, radius, radius), 2)) continue;
      if (
        !labels.write(item.label, [x, y], { ...style, clearance: 1.3 * radius + 2, sets: selecting("items", item.row) })
      )
        continue;
      labels.avoid([x, y], radius);
      named.push({ ...item, side: "items", pixel: [x, y], radius });
    }
    return named;
  }

  tastemap.name = { selection: nameSelection, regions: nameRegions, items: nameItems };
})();
