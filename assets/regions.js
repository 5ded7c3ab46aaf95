// The segments on a map: their territories beneath the points, and their names, in the margins where there is room.
(() => {
  const tastemap = (window.tastemap ??= {});
  const GUIDE = "#aeb7c4"; // the borders under any other colouring
  const RECEDED = "#778294"; // and the names
  const ELBOW = 14; // pixels for which a name's line runs level
  const NARROWEST = 96; // pixels of margin that a name needs
  const AMPLE = 240; // pixels of margin, beyond which the names stand further off
  const NO_MARGINS = 700; // pixels, below which the map needs all of the width

  const isWide = ({ left, right }) => right - left >= NO_MARGINS;

  // The ellipse that holds most of these pixels.
  function ellipse(pixels) {
    const mean = (value) => pixels.reduce((sum, pixel) => sum + value(pixel), 0) / pixels.length;
    const [x, y] = [mean((pixel) => pixel[0]), mean((pixel) => pixel[1])];
    const across = Math.sqrt(mean((pixel) => (pixel[0] - x) ** 2) + 16);
    const skew = mean((pixel) => (pixel[0] - x) * (pixel[1] - y)) / across;
    const down = Math.sqrt(mean((pixel) => (pixel[1] - y) ** 2) + 16 - skew ** 2);
    return Array.from({ length: 48 }, (_, step) => {
      const [cos, sin] = [2 * Math.cos((step * Math.PI) / 24), 2 * Math.sin((step * Math.PI) / 24)];
      return [x + across * cos, y + skew * cos + down * sin];
    });
  }

  // The pixels at which a region's name may stand, or its line end. None if the inset's `card` hides most.
  function placesOf({ core, anchors, outposts = [] }, project, box, card) {
    const within = (area) => (pixel) => tastemap.boxes.holds(area, pixel);
    const main = (core ? ellipse(core.map(project)) : anchors.map(project)).filter(within(box));
    const places = main.length ? main : outposts.map(project).filter(within(box));
    const clear = places.filter((pixel) => !(card && within(card)(pixel)));
    return clear.length > places.length / 2 ? clear : [];
  }

  // A selected segment keeps its tint while the others recede.
  function territories({ regions, tinted }, { project }, { dimmed, segments = [] }) {
    return regions.map(({ segment, colour, loose, core, borders = [] }) => {
      const rings = core ? [ellipse(core.map(project))] : borders.map((ring) => ring.map(project));
      const chosen = segments.includes(segment);
      const d = rings.map(tastemap.shapes.line).filter(Boolean);
      return tastemap.shapes.path(d.map((ring) => `${ring}z`).join(""), {
        class: "territory",
        fill: tinted ? colour : "none",
        "fill-opacity": core ? 0.08 : 0.12,
        "fill-rule": "evenodd",
        stroke: tinted || chosen ? colour : GUIDE,
        "stroke-width": chosen ? 1.6 : 1,
        "stroke-opacity": 0.8,
        "stroke-linejoin": "round",
        "stroke-dasharray": loose ? "5 3" : "none",
        opacity: dimmed && !chosen ? 0.4 : 1,
      });
    });
  }

  // The two margins: where each one's names start, which way they run, and how much room nothing has taken yet.
  function margins(labels, extent) {
    const { box } = labels;
    const room = Math.min(extent.left - box.left, box.right - extent.right);
    const gap = ELBOW + 8 + Math.max(0, Math.min(40, (room - AMPLE) / 2));
    const sides = [
      { x: extent.left - gap, outwards: -1, edge: box.left + 8 },
      { x: extent.right + gap, outwards: 1, edge: box.right - 8 },
    ];
    return sides
      .map((side) => ({ ...side, width: (side.edge - side.x) * side.outwards }))
      .filter(({ x, width }) => width >= NARROWEST && x > box.left && x < box.right)
      .map((side) => ({ ...side, ...labels.freeStretch(Math.min(side.x, side.edge), Math.max(side.x, side.edge)) }));
  }

  // A name over its shares, which take one line if they can.
  function caption({ name, shares }, { size, width, family, withShares }) {
    const title = tastemap.balanced(tastemap.unescape(name), { size, weight: withShares ? 700 : 600, family }, width);
    const small = { size: Math.max(10.5, 0.74 * size), family };
    const whole = tastemap.block(shares.join(" · "), small);
    const parts = whole.width <= width ? [whole] : shares.map((share) => tastemap.block(share, small, width));
    const details = withShares && shares.length ? parts : [];
    return { title, details, height: details.reduce((sum, part) => sum + part.height + 1, title.height) };
  }

  // Evenly spaced places for this many names in one margin, beside the map if that leaves them room.
  function slotsIn(side, count, height, extent) {
    let [top, bottom] = [Math.max(side.top, extent.top), Math.min(side.bottom, extent.bottom)];
    if (bottom - top < count * height) [top, bottom] = [side.top, side.bottom];
    return Array.from({ length: count }, (_, i) => ({ ...side, y: top + ((i + 0.5) * (bottom - top)) / count }));
  }

  // Each name's slot. They are shared between the margins so that the lines are short and the margins about equally
  // full. Null if they do not fit.
  function arrange(regions, height, sides, extent) {
    const [first, second = 0] = sides.map(({ top, bottom }) => Math.floor((bottom - top) / height));
    const count = regions.length;
    let best = null;
    for (let left = Math.max(0, count - second); left <= Math.min(first, count); left++) {
      const uneven = left - (count * first) / (first + second);
      if (Math.abs(uneven) > 2) continue;
      const slots = sides.flatMap((side, which) => slotsIn(side, which ? count - left : left, height, extent));
      const starts = slots.map(({ x, y, outwards }) => [x - outwards * ELBOW, y]);
      const { order, length } = tastemap.leaders.match(
        starts,
        regions.map((region) => region.places),
      );
      const cost = length * (1 + 0.15 * uneven ** 2);
      if (!best || cost < best.cost) best = { cost, slots: regions.map((_, which) => slots[order.indexOf(which)]) };
    }
    return best?.slots;
  }

  // The largest letters in which all names fit into the margins, with their shares if that can be.
  function fitMargins(regions, labels, extent, wantShares) {
    const sides = margins(labels, extent);
    if (!sides.length) return null;
    const width = Math.min(...sides.map((side) => side.width));
    // Larger letters only where most names then fit on one or two lines.
    const usual = Math.min(13.5, width / (wantShares ? 11.5 : 15));
    const largest = Math.max(12, usual, wantShares ? width / 14 : 0);
    const sizes = [17, 15, 13.5, 12, 11].filter((size) => size <= largest);
    for (const withShares of wantShares ? [true, false] : [false]) {
      for (const size of sizes) {
        const captions = regions.map((region) => caption(region, { size, width, family: labels.family, withShares }));
        const slots = arrange(regions, Math.max(...captions.map((each) => each.height)) + 8, sides, extent);
        if (slots) return { captions, slots };
      }
    }
    return null;
  }

  function writeInMargin(region, { title, details, height }, { x, y, outwards }, labels) {
    const { line, path, dots } = tastemap.shapes;
    const anchor = { "text-anchor": outwards < 0 ? "end" : "start" };
    let top = y - height / 2;
    const level = top + 0.62 * title.font.size;
    const elbow = [x - outwards * (ELBOW + 6), level];
    const end = tastemap.leaders.nearest(region.places, elbow);
    const width = Math.max(title.width, ...details.map((part) => part.width));
    labels.taken.push(tastemap.boxes.around(x + (outwards * width) / 2, y, width / 2, height / 2));
    labels.avoidLine(elbow, end);
    labels.layer.prepend(
      path(line([[x - outwards * 6, level], elbow, end]), {
        stroke: region.lineInk,
        "stroke-dasharray": region.dashes,
      }),
      dots([end], "users", 2.2, "white", 2.6, region.lineInk),
    );
    labels.layer.append(
      tastemap.write(title, x, top, {
        class: "label region",
        fill: region.ink,
        ...tastemap.setting(region.sets),
        ...anchor,
      }),
    );
    top += title.height + 1;
    for (const part of details) {
      labels.layer.append(tastemap.write(part, x, top, { class: "shares", fill: tastemap.inks.MUTED, ...anchor }));
      top += part.height + 1;
    }
  }

  // At the emptiest of its places that has room, or else as near to that as can be.
  function writeOnMap({ name, places, ink, sets }, labels) {
    const size = isWide(labels.box) ? 14.5 : 11;
    const style = { kind: "region", size, widest: 10.5 * size, weight: 700, colour: ink, gap: 2, sets };
    if (places.some((place) => labels.write(name, place, { ...style, spots: "centred" }))) return;
    labels.write(name, places[0], { ...style, spots: "anywhere", clearance: 2 });
  }

  // Names every segment that is in view. `extent` is the box that the bulk of the points takes on the screen.
  // `brief` names have no shares, and the inset's `card` hides what is under it. A small map without margins
  // leaves the names to the legend that stands apart from it.
  function names(
    { regions, tinted, legend },
    { project, isSlide },
    labels,
    extent,
    { dimmed, brief, card, segments = [] },
  ) {
    const { darker } = tastemap.inks;
    const inView = regions
      .map((region) => {
        const vivid = segments.includes(region.segment) || (tinted && !dimmed);
        return {
          ...region,
          places: placesOf(region, project, labels.box, card),
          ink: vivid ? darker(region.colour, 0.82) : RECEDED,
          lineInk: vivid ? region.colour : "#98a2b3",
          dashes: vivid ? "none" : "1 3", // a grey line must not pass for a border
          sets: { selection: { kind: "group", group: { segment: region.segment }, versus: null } },
        };
      })
      .filter((region) => region.places.length);
    const fitted = inView.length && fitMargins(inView, labels, extent, tinted && !brief);
    if (fitted) inView.forEach((region, i) => writeInMargin(region, fitted.captions[i], fitted.slots[i], labels));
    else if (!legend?.apart || isSlide) inView.forEach((region) => writeOnMap(region, labels));
  }

  // The layout for a plot of this width. A narrow one gives its margins back to the map.
  function fitted(layout, width) {
    if (!layout.xaxis || !layout.meta.rim || !width || width >= NO_MARGINS) return layout;
    const [[left], [right]] = layout.meta.rim;
    const pad = (right - left) / 50;
    return {
      ...layout,
      xaxis: { ...layout.xaxis, autorangeoptions: { minallowed: left - pad, maxallowed: right + pad } },
    };
  }

  tastemap.regions = { territories, names, fitted, isWide };
})();
