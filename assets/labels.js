// Writes names on a map, most important first, leaving out any that would overlap.
(() => {
  const tastemap = (window.tastemap ??= {});
  const clamp = (value) => Math.max(-1, Math.min(1, value));

  // A spot is the side of its point on which a label stands, and how many pixels further off than usual.
  const AROUND = [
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
  // A name is wide, so a step to the side takes it much further from its place than a step up or down.
  const CLOSE = [0, 12].flatMap((further) =>
    [0, 0.2, -0.2].flatMap((right) => [0, -1, 1].map((down) => [right, down, further])),
  );
  const SPOTS = {
    close: CLOSE,
    over: [...CLOSE, ...ring(12), ...ring(36)],
    above: [AROUND[0]],
    around: AROUND,
    beside: [1, 2, 0, 3].map((side) => AROUND[side]),
    anywhere: [...AROUND, ...[16, 34, 54, 78].flatMap(ring)],
  };

  tastemap.Labels = class {
    constructor(box, family, taken) {
      Object.assign(this, { box, family, taken, layer: tastemap.svg("g", { "text-anchor": "middle" }) });
    }

    avoid([x, y], radius) {
      if (Number.isFinite(x + y)) this.taken.push(tastemap.boxes.around(x, y, radius, radius));
    }

    isFree(box, gap) {
      return tastemap.boxes.within(box, this.box) && this.taken.every((other) => tastemap.boxes.apart(box, other, gap));
    }

    // Returns whether there was room. `sets` is what a click on the label writes to the stores.
    write(name, [x, y], { kind, size, weight, widest, colour, spots, clearance = 0, gap = 1, sets }) {
      const { around, within } = tastemap.boxes;
      if (!within(around(x, y, 0, 0), this.box)) return false;
      const text = tastemap.block(tastemap.unescape(name), { size, weight, family: this.family }, widest);
      const [across, up] = [text.width / 2 + 1, text.height / 2 + 1];
      for (const [right, down, further] of SPOTS[spots]) {
        const [endX, endY] = [x + right * (clearance + further), y + down * (clearance + further)];
        const box = around(endX + clamp(2 * right) * across, endY + clamp(2 * down) * up, across, up);
        if (!this.isFree(box, gap)) continue;
        this.taken.push(box);
        if (further && clearance)
          this.layer.prepend(
            tastemap.svg("path", { d: `M${x},${y}L${endX},${endY}`, stroke: colour, "stroke-dasharray": "1 2" }),
          );
        const style = { class: `label ${kind}`, fill: colour, "data-set": JSON.stringify(sets) };
        this.layer.append(tastemap.write(text, box.left + across, box.top + 1, style));
        return true;
      }
      return false;
    }
  };
})();
