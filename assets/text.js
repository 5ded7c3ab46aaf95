// Text in SVG. It is measured in the browser's own font, never estimated from its number of letters.
(() => {
  const tastemap = (window.tastemap ??= {});
  const LEADING = 1.2;
  const ruler = document.createElement("canvas").getContext("2d");
  const widths = new Map();

  tastemap.svg = (tag, attributes = {}, ...children) => {
    const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    element.append(...children);
    return element;
  };

  // The attribute by which a click on an element writes these stores, if there are any.
  tastemap.setting = (stores) => (stores ? { "data-set": JSON.stringify(stores) } : {});

  // Names in a figure are escaped for Plotly.
  tastemap.unescape = (text) =>
    text.replaceAll("&#123;", "{").replaceAll("&lt;", "<").replaceAll("&gt;", ">").replaceAll("&amp;", "&");

  function measure(text, { size, weight = 400, italic, family }) {
    const font = `${italic ? "italic" : "normal"} ${weight} ${size}px ${family}`;
    if (!widths.has(font + text)) {
      ruler.font = font;
      widths.set(font + text, ruler.measureText(text).width);
    }
    return widths.get(font + text);
  }

  function fill(pieces, joint, font, most) {
    const lines = [];
    for (const piece of pieces) {
      const fits = lines.length && measure(lines.at(-1) + joint + piece, font) <= most;
      lines.push(fits ? lines.pop() + joint + piece : piece);
    }
    return lines;
  }

  function blockOf(lines, font) {
    const width = Math.max(0, ...lines.map((line) => measure(line, font)));
    return { lines, font, width, height: lines.length * font.size * LEADING };
  }

  // The whole text in lines no wider than `most`, with the size of their box. Only an overlong word is broken.
  tastemap.block = (text, font, most = Infinity) => {
    const words = text.split(" ").filter(Boolean);
    const pieces = words.flatMap((word) => (measure(word, font) > most ? fill([...word], "", font, most) : word));
    return blockOf(fill(pieces, " ", font, most), font);
  };

  // As `block`, in lines of about equal length. A list, such as "Signs, Bottles & Mats", breaks between its parts.
  tastemap.balanced = (text, font, most = Infinity) => {
    const parts = text.split(/(?<=[,&]) /);
    const whole = parts.every((part) => measure(part, font) <= most);
    const plain = tastemap.block(text, font, most);
    if (whole && fill(parts, " ", font, most).length <= 3) return blockOf(fill(parts, " ", font, most), font);
    const narrower = [0.6, 0.7, 0.8, 0.9].map((share) => fill(text.split(" "), " ", font, share * most));
    const even = narrower.map((lines) => blockOf(lines, font)).find(({ lines }) => lines.length === plain.lines.length);
    return even && even.width <= most ? even : plain;
  };

  // A block with its top at `top`. Between its lines are spaces of no width, so that the text can be found and copied.
  tastemap.write = ({ lines, font: { size, weight = 400, italic } }, x, top, attributes) => {
    const spans = lines.flatMap((line, at) => [
      ...(at ? [tastemap.svg("tspan", { "font-size": 0 }, " ")] : []),
      tastemap.svg("tspan", { x, y: top + size * (LEADING * at + 0.95) }, line),
    ]);
    const halo = { stroke: "white", "stroke-width": size / 2.9, "stroke-linejoin": "round", "paint-order": "stroke" };
    const font = { "font-size": size, "font-weight": weight, ...(italic && { "font-style": "italic" }) };
    return tastemap.svg("text", { ...font, ...halo, ...attributes }, ...spans);
  };

  // One entry of a legend, and its width: a diamond for items or a dot for users, if any, a name and a count.
  tastemap.keyEntry = ({ name, size, colour, side, edged, weight, italic, sets }, x, top, font, opacity = 1) => {
    const { INK, MUTED } = tastemap.inks;
    const [text, count] = [tastemap.block(name, { ...font, weight, italic }), tastemap.block(size ?? "", font)];
    const left = colour ? x + 16 : x;
    const parts = [tastemap.write(text, left, top, { class: "legendtext", fill: size || weight ? INK : MUTED })];
    if (size) parts.push(" ", tastemap.write(count, left + text.width + 6, top, { fill: MUTED }));
    if (colour) {
      const mark = tastemap.shapes.dots([[x + 5.5, top + text.height / 2]], side, 4, colour, edged ? 3 : 0, INK);
      parts.push(tastemap.svg("g", { opacity }, mark));
    }
    const shape = tastemap.svg("g", tastemap.setting(sets), ...parts, " ");
    return { shape, width: left - x + text.width + (size ? count.width + 6 : 0) };
  };

  // A legend in lines from `top` down, no wider than `most`.
  tastemap.key = (entries, top, most, font) => {
    let [x, y, width] = [0, top, 0];
    const parts = entries.map((entry) => {
      const needs = tastemap.keyEntry(entry, 0, 0, font).width;
      if (x && x + needs > most) [x, y] = [0, y + 1.4 * font.size];
      const { shape } = tastemap.keyEntry(entry, x, y, font);
      width = Math.max(width, x + needs);
      x += needs + 16;
      return shape;
    });
    return { parts, width, bottom: entries.length ? y + 1.4 * font.size : top };
  };

  tastemap.boxes = {
    around: (x, y, across, up) => ({ left: x - across, right: x + across, top: y - up, bottom: y + up }),
    apart: (a, b, gap) =>
      a.right + gap < b.left || b.right + gap < a.left || a.bottom + gap < b.top || b.bottom + gap < a.top,
    within: (a, b) => a.left >= b.left && a.right <= b.right && a.top >= b.top && a.bottom <= b.bottom,
    holds: (box, [x, y]) => x >= box.left && x <= box.right && y >= box.top && y <= box.bottom,
    middle: (box) => [(box.left + box.right) / 2, (box.top + box.bottom) / 2],
    grown: (box, by) => ({ left: box.left - by, right: box.right + by, top: box.top - by, bottom: box.bottom + by }),
    common: (a, b) => ({
      left: Math.max(a.left, b.left),
      right: Math.min(a.right, b.right),
      top: Math.max(a.top, b.top),
      bottom: Math.min(a.bottom, b.bottom),
    }),
    bounding(pixels, strays = 0) {
      const [[left, right], [top, bottom]] = [0, 1].map((axis) => {
        const values = Float64Array.from(pixels.map((pixel) => pixel[axis]).filter(Number.isFinite)).sort();
        const trimmed = Math.floor(strays * values.length);
        return [values[trimmed], values.at(-1 - trimmed)];
      });
      return { left, right, top, bottom };
    },
  };
})();
