// The neighbour graph. components/figures/graph.py says where each node would like to be. Here each takes the nearest
// place that has room for its whole name, the strongest first, so that no node moves when weaker ones come or go.
(() => {
  const tastemap = (window.tastemap ??= {});
  const [INK, MUTED, SPOKE, TIE] = ["#1d2433", "#5f6b7c", "#d3dcf7", "#9aa5b8"];
  const SLIDE = { width: 1248, height: 580 };
  const STEP = 6; // pixels between the places that are tried
  const STRAY = 0.45; // of the width: how far a weaker node may go to find room for its name
  const HOLDERS = ["graph", "large-graph"];
  let graph, offsets;

  // Nearest first.
  function spiral() {
    const steps = Array.from({ length: 201 }, (_, i) => (i - 100) * STEP);
    return steps.flatMap((x) => steps.map((y) => [x, y, Math.hypot(x, y)])).sort((a, b) => a[2] - b[2]);
  }

  function findRoom([x, y], shape, area, taken, furthest) {
    const { apart, within } = tastemap.boxes;
    for (const [right, down, distance] of (offsets ??= spiral())) {
      if (distance > furthest) break;
      const [atX, atY] = [x + right, y + down];
      const box = {
        left: atX - shape.across,
        right: atX + shape.across,
        top: atY - shape.above,
        bottom: atY + shape.below,
      };
      if (within(box, area) && taken.every((other) => apart(box, other, 5))) return taken.push(box) && [atX, atY];
    }
    return null;
  }

  // Each node with its `pixel` and `radius`, and with its `label` if there is room. A name stands away from the centre.
  function place({ nodes, opening }, { width, height, size, family }) {
    const [area, taken] = [{ left: 2, top: 2, right: width - 2, bottom: height - 2 }, []];
    return nodes.map((node, rank) => {
      const major = rank < opening;
      const font = { size: major ? size : Math.max(10, 0.72 * size), weight: rank ? 450 : 700, family };
      const label = tastemap.block(node.name, font, font.size * (node.name.length > 45 ? 14 : 10.5));
      const radius = font.size * (rank ? 0.55 : 0.85);
      const wanted = [
        width / 2 + node.at[0] * (width / 2 - 4.5 * size),
        height / 2 - node.at[1] * (height / 2 - 3.2 * size),
      ];
      const over = rank > 0 && node.at[1] > nodes[0].at[1];
      const [above, below] = over ? [radius + 2 + label.height, radius] : [radius, radius + 2 + label.height];
      const shape = { across: Math.max(label.width / 2, radius), above, below };
      const pixel = findRoom(wanted, shape, area, taken, major ? Infinity : STRAY * width);
      if (pixel) return { ...node, pixel, radius, label, top: pixel[1] + (over ? -above : radius + 2) };
      return {
        ...node,
        radius: 4,
        pixel: findRoom(wanted, { across: 3, above: 3, below: 3 }, area, taken, Infinity) ?? wanted,
      };
    });
  }

  const diamond = ([x, y], r, fill, extra) =>
    tastemap.svg("path", { d: `M${x - r},${y}l${r},${-r} ${r},${r} ${-r},${r}z`, fill, stroke: "white", ...extra });

  // On a veil, through which lines stay faint, and which takes a click between the letters too.
  function drawName(label, x, top, fill) {
    const { width, height } = label;
    const veil = tastemap.svg("rect", { x: x - width / 2, y: top, width, height, rx: 4, fill: "white", opacity: 0.7 });
    return [veil, tastemap.write(label, x, top, { fill, "text-anchor": "middle" })];
  }

  function drawNode({ row, name, note, segment, colour, pixel, radius, label, top, further }, rank) {
    const sets = JSON.stringify({ selection: { kind: "item", row } });
    const mark = diamond(pixel, radius, colour, rank ? {} : { stroke: INK, "stroke-width": 2 });
    const text = label ? drawName(label, pixel[0], top, further ? MUTED : INK) : [];
    const title = tastemap.svg("title", {}, [name, note, segment].join("\n"));
    return tastemap.svg("g", { class: "node", "data-set": sets }, mark, ...text, title);
  }

  function drawEdge([from, to, strength], nodes, thickest) {
    const [[x1, y1], [x2, y2]] = [nodes[from].pixel, nodes[to].pixel];
    const look = { stroke: from ? TIE : SPOKE, "stroke-width": Math.max(0.5, thickest * Math.min(1, strength)) };
    const dashes = nodes[to].further ? { "stroke-dasharray": "4 3" } : {};
    return tastemap.svg("line", {
      class: from ? "tie" : "spoke",
      x1,
      y1,
      x2,
      y2,
      "stroke-opacity": 0.8,
      ...look,
      ...dashes,
    });
  }

  // The segments' colours, and how many names found no room.
  function drawKey(nodes, top, { width, size, family }) {
    const unnamed = nodes.filter((node) => !node.label).length;
    const colours = new Map(nodes.map(({ segment, colour }) => [segment, colour]));
    if (unnamed) colours.set(`No room for ${unnamed} of the names`, "none");
    const entries = [...colours].map(([name, colour]) => ({ name, colour, side: "items" }));
    return tastemap.key(entries, top, width, { size: Math.max(10.5, 0.75 * size), family });
  }

  function picture(graph, room) {
    const nodes = place(graph, room);
    const visible = nodes.filter((node) => !node.hidden);
    const edges = graph.edges.map(([from, to, strength]) => [from, to, strength / graph.strongest]);
    const key = drawKey(visible, room.height + 4, room);
    const size = { width: room.width, height: Math.ceil(key.bottom), "font-family": room.family };
    const lines = edges.map((edge) => drawEdge(edge, nodes, 0.36 * room.size));
    return tastemap.svg(
      "svg",
      { ...size, role: "img", "aria-label": graph.title },
      ...lines,
      ...visible.map(drawNode),
      ...key.parts,
    );
  }

  // The first of these rooms in which every one of the first `count` nodes is named, or else the last.
  function firstThatFits(graph, rooms, count) {
    const some = { ...graph, nodes: graph.nodes.slice(0, count) };
    return rooms.find((room) => place(some, room).every((node) => node.label)) ?? rooms.at(-1);
  }

  function draw(holder) {
    const [width, family] = [holder.clientWidth, getComputedStyle(holder).fontFamily];
    if (!graph || !width) return;
    const rooms =
      holder.id === "graph"
        ? [310, 350, 400, 460, 540, 640].map((height) => ({ width, height, size: 11, family }))
        : [15, 13, 11].map((size) => ({ width, height: holder.clientHeight - 44, size, family }));
    holder.replaceChildren(picture(graph, firstThatFits(graph, rooms, graph.opening)));
  }

  // For export.js: at the shape of a slide, in the largest letters that leave no name out.
  function slide() {
    const family = getComputedStyle(document.getElementById("graph")).fontFamily;
    const rooms = [19, 17, 15, 13, 11].map((size) => ({ ...SLIDE, size, family }));
    const layer = picture(graph, firstThatFits(graph, rooms, graph.nodes.length));
    const height = Number(layer.getAttribute("height"));
    return { layers: [layer], width: SLIDE.width, height, family, title: graph.title, caption: graph.caption };
  }

  const sizes = new WeakMap();
  const resized = new ResizeObserver((entries) => {
    for (const { target } of entries) {
      const size = String([target.clientWidth, target.id === "graph" || target.clientHeight]);
      if (sizes.get(target) !== size) requestAnimationFrame(() => draw(target));
      sizes.set(target, size);
    }
  });

  const cover = () => document.getElementById("enlarged");

  function closeOnEscape(event) {
    if (event.key !== "Escape" || cover()?.hidden !== false) return;
    if (event.target.closest("input, [role=dialog], [role=menu]")) return; // these have their own use for it
    tastemap.set({ large: false });
    event.stopPropagation();
  }

  // The graph stays enlarged while the viewer walks from item to item. Once it has gone, it must be asked for.
  function forgetEnlarged({ detail }) {
    if ("large" in detail || !["selection", "tab", "view"].some((name) => name in detail)) return;
    const walking = !cover().hidden && detail.selection?.kind === "item" && !detail.tab && !detail.view;
    if (!walking && tastemap.get("large")) tastemap.set({ large: false });
  }

  addEventListener("keydown", closeOnEscape, true);
  document.addEventListener("tastemap-set", forgetEnlarged);

  (window.dash_clientside ??= {}).graph = {
    show(wanted, large, tab) {
      graph = wanted;
      cover().hidden = !(graph && large && tab === "similar");
      cover().querySelector("h2").textContent = graph?.title ?? "";
      document.getElementById("graph").parts = slide;
      for (const holder of HOLDERS.map((id) => document.getElementById(id))) {
        resized.observe(holder);
        draw(holder);
      }
    },
  };
})();
