// Writes names on a map, most important first, leaving out any that would overlap.
(() => {
  const tastemap = (window.tastemap ??= {});
  const clamp = (value) => Math.max(-1, Math.min(1, value));

  // A spot is the side of its point on which a label stands, and how many pixels further off than usual.
  const [ABOVE, RIGHT, LEFT, BELOW] = [
    [0, -1, 0],
    [1, 0, 0],
    [-1, 0, 0],
    [0, 1, 0],
  ];
  const ring = (further) =>
    [0, 6, 1, 5, 7, 11, 2, 4, 8, 10, 3, 9].map((hour) => [
      Math.cos((hour * Math.PI) / 6),
      Math.sin((hour * Math.PI) / 6),
      further,
    ]);
  const SPOTS = {
    centred: [[0, 0, 0]],
    around: [ABOVE, BELOW, RIGHT, LEFT],
    beside: [RIGHT, LEFT, ABOVE, BELOW],
    anywhere: [ABOVE, RIGHT, LEFT, BELOW, ...[16, 34, 54, 78, 110].flatMap(ring)],
  };

  tastemap.Labels = class {
    constructor(box, family, taken) {
      Object.assign(this, { box, family, taken, lines: [], layer: tastemap.svg("g", { "text-anchor": "middle" }) });
    }

    avoid([x, y], radius) {
      if (Number.isFinite(x + y)) this.taken.push(tastemap.boxes.around(x, y, radius, radius));
    }

    // A name that must be written may still cross the line.
    avoidLine([x, y], [endX, endY]) {
      const steps = Math.ceil(Math.hypot(endX - x, endY - y) / 10);
      for (let step = 1; step <= steps; step++)
        this.lines.push([x + ((endX - x) * step) / steps, y + ((endY - y) * step) / steps]);
    }

    isFree(box, gap) {
      return tastemap.boxes.within(box, this.box) && this.taken.every((other) => tastemap.boxes.apart(box, other, gap));
    }

    // The `top` and `bottom` of the tallest stretch of a column that nothing has taken.
    freeStretch(left, right) {
      const blocking = this.taken.filter((box) => box.right > left && box.left < right).sort((a, b) => a.top - b.top);
      let [top, best] = [this.box.top, { top: 0, bottom: 0 }];
      for (const box of [...blocking, { top: this.box.bottom, bottom: Infinity }]) {
        if (box.top - top - 8 > best.bottom - best.top) best = { top: top + 4, bottom: box.top - 4 };
        top = Math.max(top, box.bottom);
      }
      return best;
    }

    // Returns the label, or null if there was no room. `sets` is what a click on it writes to the stores.
    write(name, [x, y], { kind, size, weight, italic, widest, colour, spots, clearance = 0, gap = 1, sets }) {
      const { around, holds } = tastemap.boxes;
      if (!holds(this.box, [x, y])) return null;
      const text = tastemap.balanced(tastemap.unescape(name), { size, weight, italic, family: this.family }, widest);
      const [across, up] = [text.width / 2 + 1, text.height / 2 + 1];
      const places = SPOTS[spots].map(([right, down, further]) => {
        const end = [x + right * (clearance + further), y + down * (clearance + further)];
        return {
          end,
          further,
          box: around(end[0] + clamp(2 * right) * across, end[1] + clamp(2 * down) * up, across, up),
        };
      });
      const free = ({ box }) => this.isFree(box, gap);
      const offLines = (place) => free(place) && !this.lines.some((pixel) => holds(place.box, pixel));
      const place = places.find(offLines) ?? (spots === "anywhere" && places.find(free));
      if (!place) return null;
      this.taken.push(place.box);
      if (place.further) {
        const d = tastemap.shapes.line([[x, y], place.end]);
        this.layer.prepend(tastemap.shapes.path(d, { stroke: colour, "stroke-width": 0.8, "stroke-opacity": 0.7 }));
      }
      const style = { class: `label ${kind}`, fill: colour, ...tastemap.setting(sets) };
      return this.layer.appendChild(tastemap.write(text, place.box.left + across, place.box.top + 1, style));
    }
  };

  const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
  const nearest = (pixels, to) =>
    pixels.reduce((best, each) => (distance(each, to) < distance(best, to) ? each : best));

  // The `order` of the targets that the starts' lines lead to, and the lines' `length`. A target is the pixels at which
  // a line may end. Two lines that cross are longer than with their ends swapped, so swapping leaves no crossing.
  function match(starts, targets) {
    const length = starts.map((start) => targets.map((pixels) => distance(nearest(pixels, start), start)));
    const order = [...targets.keys()];
    for (let shortened = true; shortened;) {
      shortened = false;
      for (let a = 0; a < order.length; a++) {
        for (let b = 0; b < a; b++) {
          const gain = length[a][order[a]] + length[b][order[b]] - length[a][order[b]] - length[b][order[a]];
          if (gain > 1e-6) [order[a], order[b], shortened] = [order[b], order[a], true];
        }
      }
    }
    return { order, length: order.reduce((sum, target, start) => sum + length[start][target], 0) };
  }

  tastemap.leaders = { distance, nearest, match };
})();
