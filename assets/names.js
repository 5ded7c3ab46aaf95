// Which names go on a map: those of the selection, of the regions and of the best-known items in view.
(() => {
  const tastemap = (window.tastemap ??= {});
  const AREA_PER_NAME = 20000; // square pixels
  const ELBOW_ROOM = 40; // pixels between named items
  const MOST_TRIED = 400;
  const MOST_MARKED = 60;
  const SMALL_REGION = 48; // pixels from its middle to its top
  const famous = new WeakMap();

  const item = (row) => ({ selection: { kind: "item", row } });
  const oneLine = (name) => [tastemap.unescape(name)];

  // A region's name, on two lines of about equal length if it is long.
  function wrap(name) {
    const breaks = [...name.matchAll(/ /g)].map((space) => space.index);
    if (name.length <= 18 || !breaks.length) return [name];
    const at = breaks.sort((a, b) => Math.abs(a - name.length / 2) - Math.abs(b - name.length / 2))[0];
    return [name.slice(0, at), name.slice(at + 1)];
  }

  // The first few names of each group are always written, on a leader line if need be.
  function nameSelection({ focus, groups = [] }, labels, project, selected) {
    const style = { kind: "marked", size: 11.5, weight: 550, clearance: 7 };
    const named = groups.filter((group) => group.names.length);
    for (const { at } of named) at.slice(0, MOST_MARKED).forEach((point) => labels.avoid(project(point), 4));
    if (focus) {
      labels.avoid(project(focus.at), 8);
      const bold = { kind: "focus", size: 14, weight: 700, colour: darker(selected), spots: "anywhere", clearance: 12 };
      labels.write(oneLine(focus.label), project(focus.at), bold);
    }
    for (const { names, at, rows, colour } of named) {
      names.slice(0, MOST_MARKED).forEach((name, i) => {
        labels.write(oneLine(name), project(at[i]), {
          ...style,
          colour: darker(colour, 0.55),
          spots: i < 10 ? "anywhere" : "around",
          sets: item(rows[i]),
        });
      });
    }
  }

  function nameRegions(regions, labels, project, dimmed) {
    const size = labels.box.right - labels.box.left > 700 ? 15.5 : 12.5;
    for (const { name, at, top, clear, colour, segment } of regions) {
      const lines = wrap(tastemap.unescape(name));
      const [middle, edge] = [project(at), project(top)];
      const small = Math.abs(middle[1] - edge[1]) < SMALL_REGION * (clear ? 3 : 1);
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
      const all = items.flatMap(({ x, y, z, meta, customdata, marker }) =>
        meta.labels.map((name, i) => ({
          name,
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

  // Returns the pixel and the size of each item that it named.
  function nameItems(traces, labels, project) {
    const { left, right, top, bottom } = labels.box;
    const style = { kind: "item", size: 10.5, weight: 500, colour: "#39445a", spots: "beside", gap: 6 };
    const room = ((right - left) * (bottom - top)) / AREA_PER_NAME;
    const named = [];
    let tries = MOST_TRIED;
    for (const { name, row, size, at } of byFame(traces)) {
      const [x, y] = project(at);
      if (!(x > left && x < right && y > top && y < bottom)) continue;
      if (named.length >= room || !--tries) break;
      if (named.some((other) => Math.hypot(x - other.at[0], y - other.at[1]) < ELBOW_ROOM)) continue;
      if (labels.write(oneLine(name), [x, y], { ...style, clearance: size / 2 + 1, sets: item(row) }))
        named.push({ at: [x, y], size });
    }
    return named;
  }

  tastemap.name = { selection: nameSelection, regions: nameRegions, items: nameItems };
})();
