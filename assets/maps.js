// Every map in the page, in Explore and Compare alike: its figure and marks, its clicks, tools and keys.
(() => {
  const tastemap = (window.tastemap ??= {});
  const marks = {}; // by frame, since they may arrive before the plot
  const toReveal = new Set();

  // The plot in this frame, once it shows a map.
  tastemap.mapIn = (frame) => {
    const gd = frame?.querySelector(".js-plotly-plot");
    return gd?.layout?.meta?.regions && tastemap.frame(gd) ? gd : null;
  };

  const TOOLS = {
    in: (gd) => tastemap.camera.nudge(gd, 1 / 1.6),
    out: (gd) => tastemap.camera.nudge(gd, 1.6),
    selection: (gd) => tastemap.camera.zoomToMarks(gd),
    fit: (gd) => tastemap.camera.zoomTo(gd, null),
  };
  const KEYS = {
    ArrowLeft: (gd) => tastemap.camera.nudge(gd, 1, -0.15),
    ArrowRight: (gd) => tastemap.camera.nudge(gd, 1, 0.15),
    ArrowUp: (gd) => tastemap.camera.nudge(gd, 1, 0, 0.15),
    ArrowDown: (gd) => tastemap.camera.nudge(gd, 1, 0, -0.15),
    "+": TOOLS.in,
    "=": TOOLS.in,
    "-": TOOLS.out,
    0: TOOLS.fit,
    Escape: () => tastemap.set({ selection: null }),
  };

  document.addEventListener("click", ({ target }) => {
    const gd = tastemap.mapIn(target.closest(".map-frame"));
    if (gd) TOOLS[target.closest("[data-tool]")?.dataset.tool]?.(gd);
  });

  document.addEventListener("keydown", (event) => {
    const gd = tastemap.mapIn(event.target.closest(".map-frame"));
    if (!gd || !KEYS[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
    KEYS[event.key](gd);
    event.preventDefault();
  });

  // Only what the viewer has just chosen moves the map. A link, or Back, shows the view that it holds.
  document.addEventListener("tastemap-set", ({ detail }) => {
    const selects = Object.entries(detail).some(([name, value]) => name.startsWith("selection") && value);
    if (selects) for (const frame of document.querySelectorAll(".map-frame")) toReveal.add(frame.id);
  });

  function watch(gd) {
    const frame = gd.closest(".map-frame");
    if (!frame) return;
    const drawn = () => (frame.dataset.dims = tastemap.frame(gd)?.dims ?? "");
    tastemap.overlay.mark(gd, marks[frame.id] ?? {});
    tastemap.onPick(gd, ({ side, row }) => tastemap.set({ selection: { kind: side.slice(0, -1), row } }));
    gd.on("plotly_afterplot", drawn);
    drawn();
  }

  addEventListener("DOMContentLoaded", () => tastemap.onPlot(watch));

  (window.dash_clientside ??= {}).maps = {
    figure(figure, id) {
      if (!figure) return;
      const frame = document.getElementById(id);
      const gd = tastemap.mapIn(frame);
      let layout = tastemap.regions.fitted(figure.layout, frame.clientWidth);
      if (gd && gd.layout.uirevision === layout.uirevision) layout = tastemap.camera.keeping(gd, layout);
      window.dash_clientside.set_props(id.replace(/-frame$/, ""), { figure: { ...figure, layout } });
    },
    marks(wanted, id) {
      const frame = document.getElementById(id);
      const gd = frame.querySelector(".js-plotly-plot");
      marks[id] = wanted ?? {};
      frame.dataset.selected = Boolean(wanted?.groups);
      if (gd) tastemap.overlay.mark(gd, marks[id]);
      if (toReveal.delete(id) && tastemap.mapIn(frame) && wanted?.dims === tastemap.frame(gd).dims)
        tastemap.camera.reveal(gd);
    },
  };
})();
