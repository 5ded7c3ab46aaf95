// Where the named points of a selection lie in a heap, a card shows the heap enlarged, with a line to each name.
(() => {
  const tastemap = (window.tastemap ??= {});
  const HEAP = 46; // pixels from its middle
  const FEWEST = 5; // points that make a heap
  const MOST_NAMED = 16;
  const APART = 17; // pixels between points in the card
  const EVENED = 0.7; // how far the gaps are evened out
  const LENS = 130; // pixels across the enlarged part
  const [ROW, PAD, HEADING, GAP] = [17, 10, 24, 18];
  const WIDEST_NAME = 275;

  // The named points round the one that has the most others near it.
  function heapOf(points, box) {
    const named = points.filter(({ label, pixel }) => label && tastemap.boxes.holds(box, pixel)).slice(0, 60);
    const near = (middle) => named.filter(({ pixel }) => tastemap.leaders.distance(pixel, middle.pixel) <= HEAP);
    return named.map(near).reduce((best, each) => (each.length > best.length ? each : best), []);
  }

  // In the corner that hides the fewest marks, and of those the nearest to the heap.
  function cornerFor(width, height, points, heap, labels) {
    const { top, bottom, left, right } = labels.box;
    const corners = [left + PAD, right - PAD - width].flatMap((x) => {
      const free = labels.freeStretch(x, x + width);
      const tops = [Math.max(top + PAD, free.top), Math.min(bottom - PAD, free.bottom) - height];
      const boxes = tops.map((y) => ({ left: x, right: x + width, top: y, bottom: y + height }));
      return free.bottom - free.top >= height ? boxes : [];
    });
    const cost = (box) => {
      const grown = tastemap.boxes.grown(box, 24);
      const hidden = points.filter(({ pixel }) => tastemap.boxes.holds(grown, pixel));
      const lost = hidden.reduce((sum, { label }) => sum + (label ? 5000 : 15), 0); // in pixels of distance
      return lost + tastemap.leaders.distance(tastemap.boxes.middle(box), heap[0].pixel);
    };
    return corners.sort((a, b) => cost(a) - cost(b))[0];
  }

  // Each point's place in the lens. Along either axis the points keep their order, and the gaps between them are evened
  // out. Then each is pushed off any other that it would still touch.
  function spreadOut(heap, lens) {
    const inner = tastemap.boxes.grown(lens, -14);
    const along = (axis, start, end) => {
      const values = heap.map(({ pixel }) => pixel[axis]);
      const order = [...values.keys()].sort((a, b) => values[a] - values[b]);
      const [low, size] = [values[order[0]], values[order.at(-1)] - values[order[0]] || 1];
      const share = (i) => EVENED * (order.indexOf(i) / (order.length - 1)) + ((1 - EVENED) * (values[i] - low)) / size;
      return values.map((_, i) => start + (end - start) * share(i));
    };
    const [xs, ys] = [along(0, inner.left, inner.right), along(1, inner.top, inner.bottom)];
    const places = xs.map((x, i) => [x, ys[i]]);
    for (let round = 0; round < 40; round++) {
      for (const place of places) {
        for (const other of places) {
          const apart = tastemap.leaders.distance(place, other);
          if (apart === 0 || apart >= APART) continue;
          for (const axis of [0, 1]) place[axis] += ((place[axis] - other[axis]) * (APART - apart)) / apart / 2;
        }
        place[0] = Math.max(inner.left, Math.min(inner.right, place[0]));
        place[1] = Math.max(inner.top, Math.min(inner.bottom, place[1]));
      }
    }
    return heap.map((point, i) => ({ ...point, pixel: places[i] }));
  }

  const rectangle = ({ left, top, right, bottom }, look) =>
    tastemap.svg("rect", { x: left, y: top, width: right - left, height: bottom - top, rx: 6, ...look });

  // The frame round the heap on the map, and the line from it to the card.
  function pointer(heap, card) {
    const frame = tastemap.boxes.grown(tastemap.boxes.bounding(heap.map((point) => point.pixel)), 12);
    const nearestIn = (box, [x, y]) => [
      Math.max(box.left, Math.min(box.right, x)),
      Math.max(box.top, Math.min(box.bottom, y)),
    ];
    const start = nearestIn(tastemap.boxes.grown(card, -PAD), tastemap.boxes.middle(frame));
    const ends = [start, nearestIn(frame, start)];
    const look = { fill: "none", stroke: tastemap.inks.INK, "stroke-width": 1.2 };
    return { frame, ends, parts: [rectangle(frame, look), tastemap.shapes.path(tastemap.shapes.line(ends), look)] };
  }

  function nameOf(point, family) {
    const { kind, weight, colour, sets } = tastemap.names.markedStyle(point);
    const text = tastemap.block(tastemap.unescape(point.label), { size: 11.5, weight, family }, WIDEST_NAME);
    return { text, style: { class: `label ${kind}`, fill: colour, ...tastemap.setting(sets) } };
  }

  function markOf(point) {
    const { dots, focusMark } = tastemap.shapes;
    const { sets } = tastemap.names.markedStyle(point);
    const mark = point.isFocus ? focusMark(point, point.pixel) : dots([point.pixel], point.side, 4.5, point.colour, 2);
    const title = tastemap.svg("title", {}, tastemap.unescape(point.name));
    return tastemap.svg("g", { class: "mark", ...tastemap.setting(sets) }, mark, title);
  }

  function drawNames(shown, names, x, top, step) {
    const starts = names.map((_, row) => [x, top + (row + 0.5) * step]);
    const { order } = tastemap.leaders.match(
      starts.map(([, y]) => [x - GAP / 2, y]),
      shown.slice(0, names.length).map((point) => [point.pixel]),
    );
    return order.flatMap((which, row) => {
      const [{ text, style }, y] = [names[which], starts[row][1]];
      const d = tastemap.shapes.line([[x - 4, y], [x - GAP / 2, y], shown[which].pixel]);
      const leader = tastemap.shapes.path(d, { stroke: "#aeb7c4", "stroke-width": 0.8 });
      return [leader, tastemap.write(text, x, y - text.height / 2, style)];
    });
  }

  // Null if nothing is crowded or there is no room. Else its `layer`, the box of its `card`, and the `heap` it shows.
  tastemap.inset = (points, labels) => {
    const heap = heapOf(points, labels.box);
    if (heap.length < FEWEST || !tastemap.regions.isWide(labels.box)) return null;
    const names = heap.slice(0, MOST_NAMED).map((point) => nameOf(point, labels.family));
    const step = Math.max(ROW, ...names.map(({ text }) => text.height));
    const width = PAD + LENS + GAP + Math.max(150, ...names.map(({ text }) => text.width)) + PAD;
    const height = HEADING + Math.max(LENS, step * names.length) + PAD;
    const card = cornerFor(width, height, points, heap, labels);
    if (!card) return null;

    const lens = { left: card.left + PAD, right: card.left + PAD + LENS, top: card.top + HEADING };
    lens.bottom = card.bottom - PAD;
    const shown = spreadOut(heap, lens);
    const { frame, ends, parts } = pointer(heap, card);
    labels.taken.push(tastemap.boxes.grown(card, 4), frame);
    labels.avoidLine(...ends);
    const unnamed = heap.length - names.length;
    const heading = `This spot, with its points drawn apart${unnamed ? `, ${unnamed} unnamed` : ""}`;
    const layer = tastemap.svg(
      "g",
      { class: "inset" },
      ...parts,
      rectangle(card, { class: "card", fill: "white", stroke: "#c5ccd6" }),
      rectangle(lens, { fill: "#f3f5f8" }),
      tastemap.write(tastemap.block(heading, { size: 10.5, family: labels.family }), lens.left, card.top + 6, {
        fill: tastemap.inks.MUTED,
      }),
      ...drawNames(shown, names, lens.right + GAP, lens.top, (lens.bottom - lens.top) / names.length),
      ...shown.toReversed().map(markOf),
    );
    return { layer, card, heap };
  };
})();
