// Two SVG layers of each map: the territories beneath its points, and the names and the selection above them.
// Redrawing these takes milliseconds, where the points take seconds without a graphics card. It needs no Dash.
(() => {
  const tastemap = (window.tastemap ??= {});
  const DIMMED = 0.25; // the points' opacity beneath a selection
  const [FAR, CLOSE] = [1.25, 3.2]; // magnifications between which items come forward
  const STRAYS = 0.015; // the share of the rim that may lie beyond the bulk on each side, in 3D
  const MOST_FORWARD = 1200; // items
  const MOST_TRIED = 300; // for a name
  const MOST_KEPT_CLEAR = 100;

  // The box that the bulk of the points takes, the part of it that is in view, and the closeness, from 0 to 1.
  function viewOf({ rim }, { project, box }) {
    const extent = tastemap.boxes.bounding(rim.map(project), STRAYS);
    const across = (extent.right - extent.left) / (box.right - box.left);
    const magnified = Math.max(across, (extent.bottom - extent.top) / (box.bottom - box.top));
    const closeness = Math.max(0, Math.min(1, Math.log(magnified / FAR) / Math.log(CLOSE / FAR))) || 0;
    return { extent, seen: tastemap.boxes.common(extent, box), closeness };
  }

  // With nothing selected: segments, the best-seller, families and then further items, in that order of precedence.
  function browsing(meta, frame, labels, view) {
    const { names, regions, shapes } = tastemap;
    const inView = names.itemsInView(frame, view.closeness ? MOST_FORWARD : MOST_TRIED);
    const best = inView.find(({ pixel: [x, y] }) => labels.isFree(tastemap.boxes.around(x, y, 0, 0), 0));
    if (best) labels.avoid(best.pixel, best.radius);
    regions.names(meta, frame, labels, view.extent, {});
    const first = best ? names.item(best, labels, "anywhere") : [];
    const families = names.families(meta.families ?? [], frame, labels, view.seen);
    const named = names.items(inView.slice(0, MOST_TRIED), labels, { ...view, families, named: first });
    const forward = view.closeness ? inView.filter((item) => item.quiet) : [];
    const marks = named.map(({ pixel, radius, colour, quiet }) =>
      shapes.dots([pixel], "items", radius, colour, 2, quiet ? "white" : tastemap.inks.INK),
    );
    return { under: [names.forward(forward, view.closeness), ...marks], over: [], targets: named, forward };
  }

  function selected(meta, marks, frame, labels, view, points) {
    const inset = tastemap.inset(points, labels);
    const elsewhere = points.filter((point) => !inset?.heap.includes(point));
    tastemap.names.selection(elsewhere, labels);
    const look = {
      dimmed: true,
      brief: points.some(({ label }) => label),
      card: inset?.card,
      segments: marks.segments,
    };
    tastemap.regions.names(meta, frame, labels, view.extent, look);
    return { under: [], over: inset ? [inset.layer] : [], targets: [], forward: [] };
  }

  // All that is drawn beside the points, for the screen or for a slide. `taken` are the boxes that buttons cover.
  function compose(meta, given, frame, taken = []) {
    const own = given && (given.dims ?? frame.dims) === frame.dims ? given : {};
    const dimmed = Boolean(own.focus || own.groups?.length);
    const beacons = (meta.beacons ?? []).map((group) => ({ ...group, beacon: true }));
    const marks = { ...own, groups: [...(own.groups ?? []), ...beacons] };
    const [view, opacity] = [viewOf(meta, frame), dimmed ? DIMMED : 1];
    const labels = new tastemap.Labels(frame.box, frame.family, taken);
    const legend = tastemap.legend(meta, marks, frame, labels, dimmed ? 0.5 : 1);
    const points = tastemap.shapes.targets(marks, frame.project);
    for (const { pixel } of points.filter((point) => point.kept).slice(0, MOST_KEPT_CLEAR)) labels.avoid(pixel, 6);
    const drawn = dimmed ? selected(meta, marks, frame, labels, view, points) : browsing(meta, frame, labels, view);
    return {
      ground: tastemap.regions.territories(meta, frame, { dimmed, segments: marks.segments }),
      above: [
        ...drawn.under,
        ...tastemap.shapes.selection(marks, frame.project),
        labels.layer,
        ...drawn.over,
        ...legend,
      ],
      opacity,
      targets: [...points, ...drawn.targets],
      forward: view.closeness > 0.5 ? drawn.forward : [],
    };
  }

  function buttonsOver(gd) {
    const origin = gd.getBoundingClientRect();
    return [...(gd.closest(".map-frame")?.querySelectorAll(".map-tools") ?? [])].map((element) => {
      const { x, y, width, height } = element.getBoundingClientRect();
      return tastemap.boxes.around(x - origin.x + width / 2, y - origin.y + height / 2, width / 2, height / 2);
    });
  }

  // A name takes the pointer, but must not stop a zoom.
  function scrollOverName(gd, event) {
    if (gd._context.scrollZoom !== true) return;
    event.preventDefault();
    gd.querySelector(".nsewdrag")?.dispatchEvent(new WheelEvent("wheel", event));
  }

  // In place of Plotly's own 3D zoom, which misses many turns of the wheel.
  function scrollIn3D(gd, event) {
    if (gd._context.scrollZoom !== true || tastemap.frame(gd)?.dims !== 3) return;
    event.preventDefault();
    event.stopPropagation();
    const notches = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? event.deltaY / 120 : Math.sign(event.deltaY);
    tastemap.camera.nudge(gd, 1.2 ** notches);
  }

  function layersOf(gd) {
    if (!gd.querySelector(".overlay")) {
      const style = "position:absolute;left:0;top:0;pointer-events:none";
      const overlay = tastemap.svg("svg", { class: "overlay", style });
      overlay.addEventListener("wheel", (event) => scrollOverName(gd, event));
      gd.querySelector(".gl-container").after(overlay);
      gd.querySelector(".svg-container").prepend(tastemap.svg("svg", { class: "ground", style }));
    }
    return [gd.querySelector(".ground"), gd.querySelector(".overlay")];
  }

  function draw(gd) {
    const frame = gd.layout?.meta?.regions && tastemap.frame(gd);
    if (!frame) return gd.querySelectorAll(".ground, .overlay").forEach((layer) => layer.remove());
    gd.drawn = compose(gd.layout.meta, gd.marks, frame, buttonsOver(gd));
    const [ground, overlay] = layersOf(gd);
    for (const layer of [ground, overlay])
      for (const name of ["width", "height"]) layer.setAttribute(name, frame[name]);
    overlay.setAttribute("font-family", frame.family);
    ground.replaceChildren(...gd.drawn.ground);
    overlay.replaceChildren(...gd.drawn.above);
    for (const layer of gd.querySelectorAll(".gl-container canvas, .scatterlayer"))
      layer.style.opacity = gd.drawn.opacity;
    gd.closest("#compare-maps")?.style.setProperty("--points", gd.drawn.opacity);
  }

  // Brings the points under the pointer forward, until the next call or the next drawing.
  function hover(gd, pixels = [], side = "items", colour = tastemap.inks.INK) {
    gd.querySelector(".hovered")?.remove();
    if (!pixels.length) return;
    const marks = tastemap.shapes.dots(pixels, side, pixels.length > 1 ? 3.2 : 5, colour, 2.5);
    marks.classList.add("hovered");
    gd.querySelector(".overlay > .lit")?.after(marks);
  }

  // `data-drawn` and `data-marked` count the redraws of the points and of the selection, for scripts to wait on.
  const count = (gd, name) => (gd.dataset[name] = Number(gd.dataset[name] ?? 0) + 1);

  function attach(gd) {
    const drawn = () => {
      tastemap.watchCamera(gd);
      draw(gd);
      count(gd, "drawn");
    };
    gd.on("plotly_afterplot", drawn);
    gd.addEventListener("wheel", (event) => scrollIn3D(gd, event), { capture: true, passive: false });
    for (const moved of ["plotly_relayouting", "plotly_relayout", "tastemap_camera"]) gd.on(moved, () => draw(gd));
    drawn();
  }

  function mark(gd, marks) {
    gd.marks = marks;
    draw(gd);
    count(gd, "marked");
  }

  tastemap.overlay = { compose, viewOf, hover, mark };
  addEventListener("DOMContentLoaded", () => tastemap.onPlot(attach));
})();
