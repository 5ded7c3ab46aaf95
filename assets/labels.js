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
  tastemap.unescape = (text) => text.replaceAll("&lt;", "<").replaceAll("&gt;", ">").replaceAll("&amp;", "&");

  const apart = (a, b, gap) =>
    a.right + gap < b.left || b.right + gap < a.left || a.bottom + gap < b.top || b.bottom + gap < a.top;
  const within = (a, b) => a.left >= b.left && a.right <= b.right && a.top >= b.top && a.bottom <= b.bottom;

  // Each spot moves a label from its point, in units of its own half-size plus the clearance.
  const SPOTS = {
    over: [[0, 0], [0, -1], [0, 1], [0.6, 0], [-0.6, 0], [0, -2], [0, 2], [0, -3], [0, 3]],
    above: [[0, -1]],
    around: [[0, -1], [1, 0], [-1, 0], [0, 1]],
  };

  tastemap.Labels = class {
    constructor(box, family, taken) {
      Object.assign(this, { box, family, taken, layer: tastemap.svg("g", { "text-anchor": "middle" }) });
    }

    // Returns whether there was room. `sets` is what a click on the label writes to the stores.
    write(lines, [x, y], { kind, size, weight, colour, spots, clearance = 0, gap = 1, sets }) {
      const font = `${weight} ${size}px ${this.family}`;
      const across = Math.max(...lines.map((line) => tastemap.textWidth(line, font))) / 2 + 1;
      const up = lines.length * size * 0.6 + 1;
      for (const [right, down] of SPOTS[spots]) {
        const [cx, cy] = [x + right * (across + clearance), y + down * (up + clearance)];
        const box = { left: cx - across, right: cx + across, top: cy - up, bottom: cy + up };
        if (!within(box, this.box) || !this.taken.every((other) => apart(box, other, gap))) continue;
        this.taken.push(box);
        const spans = lines.map((line, at) => tastemap.svg("tspan", { x: cx, y: box.top + size * (1.2 * at + 1) }, line));
        const halo = { stroke: "white", "stroke-width": size / 3.4, "stroke-linejoin": "round", "paint-order": "stroke" };
        const style = { class: `label ${kind}`, "font-size": size, "font-weight": weight, fill: colour, ...halo };
        this.layer.append(tastemap.svg("text", sets ? { ...style, "data-set": JSON.stringify(sets) } : style, ...spans));
        return true;
      }
      return false;
    }
  };

  // A region's name, on two lines of about equal length if it is long.
  tastemap.wrap = (name) => {
    const breaks = [...name.matchAll(/ /g)].map((space) => space.index);
    if (name.length <= 18 || !breaks.length) return [name];
    const at = breaks.sort((a, b) => Math.abs(a - name.length / 2) - Math.abs(b - name.length / 2))[0];
    return [name.slice(0, at), name.slice(at + 1)];
  };

  // An item's name without what follows in brackets. A long one keeps its end, where a series differs.
  tastemap.abridge = (name) => {
    const bare = [...(name.replace(/\s*\(.*\)$/, "") || name)];
    return bare.length <= 30 ? bare.join("") : `${bare.slice(0, 15).join("").trim()}…${bare.slice(-13).join("").trim()}`;
  };
})();
