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

  // Names in a figure are escaped for Plotly.
  tastemap.unescape = (text) =>
    text.replaceAll("&#123;", "{").replaceAll("&lt;", "<").replaceAll("&gt;", ">").replaceAll("&amp;", "&");

  function measure(text, { size, weight = 400, family }) {
    const font = `${weight} ${size}px ${family}`;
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

  // The whole text in lines no wider than `most`, with the size of their box. Only an overlong word is broken.
  tastemap.block = (text, font, most = Infinity) => {
    const words = text.split(" ").filter(Boolean);
    const pieces = words.flatMap((word) => (measure(word, font) > most ? fill([...word], "", font, most) : word));
    const lines = fill(pieces, " ", font, most);
    const width = Math.max(0, ...lines.map((line) => measure(line, font)));
    return { lines, font, width, height: lines.length * font.size * LEADING };
  };

  // A block with its top at `top`. Between its lines are spaces of no width, so that the text can be found and copied.
  tastemap.write = ({ lines, font: { size, weight = 400 } }, x, top, attributes) => {
    const spans = lines.flatMap((line, at) => [
      ...(at ? [tastemap.svg("tspan", { "font-size": 0 }, " ")] : []),
      tastemap.svg("tspan", { x, y: top + size * (LEADING * at + 0.95) }, line),
    ]);
    const halo = { stroke: "white", "stroke-width": size / 2.9, "stroke-linejoin": "round", "paint-order": "stroke" };
    return tastemap.svg("text", { "font-size": size, "font-weight": weight, ...halo, ...attributes }, ...spans);
  };

  // A legend in lines from `top` down, with a diamond for items and a dot for users.
  tastemap.key = (entries, top, width, font, opacity = 1) => {
    let [x, y] = [0, top];
    const parts = entries.flatMap(({ name, colour, side }) => {
      const text = tastemap.block(name, font);
      if (x && x + text.width + 16 > width) [x, y] = [0, y + 1.4 * font.size];
      const shape = side === "items" ? "l5,-5 5,5 -5,5z" : "a4.5,4.5 0 1 0 9,0a4.5,4.5 0 1 0 -9,0";
      const mark = tastemap.svg("path", { d: `M${x + 1},${y + text.height / 2}${shape}`, fill: colour, opacity });
      const words = tastemap.write(text, x + 15, y, { fill: "#5f6b7c" });
      x += text.width + 28;
      return [mark, words];
    });
    return { parts, bottom: entries.length ? y + 1.4 * font.size : top };
  };

  tastemap.boxes = {
    around: (x, y, across, up) => ({ left: x - across, right: x + across, top: y - up, bottom: y + up }),
    apart: (a, b, gap) =>
      a.right + gap < b.left || b.right + gap < a.left || a.bottom + gap < b.top || b.bottom + gap < a.top,
    within: (a, b) => a.left >= b.left && a.right <= b.right && a.top >= b.top && a.bottom <= b.bottom,
  };
})();
