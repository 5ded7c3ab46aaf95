// The names on a map below those of the segments: of what is selected, of product families, and of single items.
// The further the viewer zooms in, the more items are named, and the more they come forward.
(() => {
  const tastemap = (window.tastemap ??= {});
  const AREA_PER_FAMILY = 23000; // square pixels
  const AREA_PER_ITEM = 21000; // once zoomed in
  const FAMILY_ROOM = 42; // pixels between named families
  const ITEM_ROOM = 40; // and between named items
  const FEWEST_ITEMS = 3;
  const ITEM_INK = "#39445a";
  const MOST_MARKED = 60;
  const ranked = new WeakMap();

  const selecting = ({ side, row }) => (row === null ? null : { selection: { kind: side.slice(0, -1), row } });
  const areaOf = ({ left, right, top, bottom }) => Math.max(0, right - left) * Math.max(0, bottom - top);

  // How a marked point is named, on the map and in the inset.
  function markedStyle(point) {
    const { INK, darker } = tastemap.inks;
    const sets = selecting(point);
    if (point.isFocus) return { kind: "focus", size: 13.5, weight: 700, colour: INK, clearance: 13, sets };
    return { kind: "marked", size: 11.5, weight: 500, colour: darker(point.colour, 0.6), clearance: 8, sets };
  }

  // The first few names of each group are always written, on a line if need be.
  function selection(points, labels) {
    const named = points.filter(({ label, isFocus, rank }) => label && (isFocus || rank < MOST_MARKED));
    for (const { pixel, radius } of named) labels.avoid(pixel, radius + 1);
    for (const point of named) {
      const spots = point.isFocus || point.rank < 12 ? "anywhere" : "around";
      labels.write(point.label, point.pixel, { ...markedStyle(point), spots });
    }
  }

  // Returns how many it named. A label carries its family, for maps.js to light up and to zoom to.
  function families(found, { project }, labels, seen) {
    const wide = tastemap.regions.isWide(labels.box);
    const [room, size] = [areaOf(seen) / AREA_PER_FAMILY / (wide ? 1 : 2), wide ? 11.5 : 10.5];
    const style = { kind: "family", size, italic: true, colour: "#273044", spots: "around", clearance: 4, gap: 5 };
    const named = [];
    for (const family of found) {
      const pixel = project(family.at);
      if (named.length >= room) break;
      if (named.some((other) => tastemap.leaders.distance(pixel, other) < FAMILY_ROOM)) continue;
      const label = labels.write(family.name, pixel, { ...style, widest: 12 * size });
      if (!label) continue;
      label.family = family;
      named.push(pixel);
    }
    return named.length;
  }

  // The drawn items, largest first. An item's size grows with its likes.
  function byLikes(traces) {
    const [first] = traces;
    if (!first) return [];
    if (!ranked.has(first)) {
      const items = traces.filter((trace) => trace.meta.side === "items");
      const all = items.flatMap(({ x, y, z, meta, text, name: note, customdata, marker }) =>
        meta.labels.map((label, i) => ({
          side: "items",
          label,
          note,
          name: text[i],
          quiet: meta.quiet,
          colour: meta.quiet ? ITEM_INK : marker.color,
          row: customdata[i],
          size: marker.size[i],
          at: z ? [x[i], y[i], z[i]] : [x[i], y[i]],
        })),
      );
      all.sort((a, b) => b.size - a.size || a.row - b.row);
      ranked.set(first, all);
    }
    return ranked.get(first);
  }

  // The first `most` of the items in view, with their pixel and radius.
  function itemsInView({ traces, project, solidity, box }, most) {
    const found = [];
    for (const item of byLikes(traces)) {
      const pixel = project(item.at);
      if (!tastemap.boxes.holds(box, pixel)) continue;
      if (found.push({ ...item, pixel, radius: (solidity * item.size) / 2 }) >= most) break;
    }
    return found;
  }

  // Returns the item as it is to be marked, if there was room. Nothing covers it, so that it can always be clicked.
  function item(point, labels, spots) {
    const radius = Math.max(3, point.radius);
    const style = { kind: "item", size: 10.5, weight: 500, colour: ITEM_INK, gap: 3, clearance: 1.3 * radius + 4 };
    if (!labels.write(point.label, point.pixel, { ...style, spots, sets: selecting(point) })) return [];
    labels.avoid(point.pixel, radius);
    return [{ ...point, radius }];
  }

  // `closeness` runs from 0 for the whole map to 1. Items also get some of the room that families have left.
  function items(inView, labels, { seen, closeness, families: taken, named }) {
    const room = areaOf(seen) / AREA_PER_ITEM;
    const most = Math.max(FEWEST_ITEMS, closeness * room, 0.5 * (room - taken));
    named = [...named];
    for (const point of inView) {
      if (named.length >= most) break;
      if (named.some(({ pixel }) => tastemap.leaders.distance(pixel, point.pixel) < ITEM_ROOM)) continue;
      if (labels.isFree(tastemap.boxes.around(...point.pixel.slice(0, 2), point.radius, point.radius), 2))
        named.push(...item(point, labels, "beside"));
    }
    return named;
  }

  // The quiet items once more, darker and above the users.
  function forward(points, closeness) {
    const d = points.map(({ pixel, radius }) => tastemap.shapes.symbol(pixel, "items", radius)).join("");
    const look = { fill: "#566176", stroke: "white", "stroke-width": 1, "paint-order": "stroke" };
    return tastemap.shapes.path(d, { class: "forward", ...look, opacity: 0.8 * closeness });
  }

  tastemap.names = { markedStyle, selection, families, itemsInView, item, items, forward };
})();
