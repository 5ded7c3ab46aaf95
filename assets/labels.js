// Writes names on a map, most important first, leaving out any that would overlap.
(() => {
  const tastemap = (window.tastemap ??= {});
  const ruler = document.createElement("canvas").getContext("2d");
  const widths = new Map();

  tastemap.svg = (tag, attributes = {}, ...children) => {
    const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    element.append(...children);
    return element;
  };

  tastemap.textWidth = (text, font) => {
    const key = font + text;
    if (!widths.has(key)) {
      ruler.font = font;
      widths.set(key, ruler.measureText(text).width);
    }
    return widths.get(key);
  };

  // Names in a figure are escaped for Plotly.
  tastemap.unescape = (text) =>
    text.replaceAll("&#123;", "{").replaceAll("&lt;", "<").replaceAll("&gt;", ">").replaceAll("&amp;", "&");

  const clamp = (value) => Math.max(-1, Math.min(1, value));
  const boxAround = (x, y, across, up) => ({ left: x - across, right: x + across, top: y - up, bottom: y + up });
  const apart = (a, b, gap) =>
    a.right + gap < b.left || b.right + gap < a.left || a.bottom + gap < b.top || b.bottom + gap < a.top;
  const within = (a, b) => a.left >= b.left && a.right <= b.right && a.top >= b.top && a.bottom <= b.bottom;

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
  const SPOTS = {
    on: [[0, 0, 0]],
    over: [[0, 0, 0], [0, -1, 0], [0, 1, 0], [0.6, 0, 0], [-0.6, 0, 0], ...ring(12), ...ring(36)],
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
      if (Number.isFinite(x + y)) this.taken.push(boxAround(x, y, radius, radius));
    }

    // Returns whether there was room. `sets` is what a click on the label writes to the stores.
    write(lines, [x, y], { kind, size, weight, colour, spots, clearance = 0, gap = 1, sets }) {
      const font = `${weight} ${size}px ${this.family}`;
      const across = Math.max(...lines.map((line) => tastemap.textWidth(line, font))) / 2 + 1;
      const up = lines.length * size * 0.6 + 1;
      if (!within(boxAround(x, y, 0, 0), this.box)) return false;
      for (const [right, down, further] of SPOTS[spots]) {
        const [endX, endY] = [x + right * (clearance + further), y + down * (clearance + further)];
        const box = boxAround(endX + clamp(2 * right) * across, endY + down * up, across, up);
        if (!within(box, this.box) || !this.taken.every((other) => apart(box, other, gap))) continue;
        this.taken.push(box);
        if (further)
          this.layer.prepend(
            tastemap.svg("path", { d: `M${x},${y}L${endX},${endY}`, stroke: colour, "stroke-dasharray": "1 2" }),
          );
        const style = { class: `label ${kind}`, "font-size": size, "font-weight": weight, fill: colour };
        this.layer.append(text(lines, box, size, sets ? { ...style, "data-set": JSON.stringify(sets) } : style));
        return true;
      }
      return false;
    }
  };

  function text(lines, { left, right, top }, size, style) {
    const halo = { stroke: "white", "stroke-width": size / 2.9, "stroke-linejoin": "round", "paint-order": "stroke" };
    const spans = lines.map((line, at) =>
      tastemap.svg("tspan", { x: (left + right) / 2, y: top + size * (1.2 * at + 1) }, line),
    );
    return tastemap.svg("text", { ...halo, ...style }, ...spans);
  }
})();
