// Compare in the browser: a click on either map selects the point, and the selection is marked on both.
(() => {
  const tastemap = (window.tastemap ??= {});
  const wanted = {};

  // The named stores' values as one object, if Compare is shown and they differ from what it last saw.
  tastemap.whileComparing = (names, ...values) => {
    const [view, before] = values.slice(names.length);
    const now = Object.fromEntries(names.map((name, place) => [name, values[place] ?? null]));
    return view === "compare" && JSON.stringify(now) !== JSON.stringify(before)
      ? now
      : window.dash_clientside.no_update;
  };

  addEventListener("DOMContentLoaded", () =>
    tastemap.onPlot((gd) => {
      const graph = gd.closest(".compare-map > [id]");
      if (!graph) return;
      tastemap.overlay.mark(gd, wanted[graph.id] ?? {});
      tastemap.selectOnClick(gd);
    }),
  );

  (window.dash_clientside ??= {}).compare = {
    mark(marks, id) {
      wanted[id] = marks ?? {};
      const gd = document.querySelector(`#${id} .js-plotly-plot`);
      if (gd) tastemap.overlay.mark(gd, wanted[id]);
    },
    found(row) {
      if (!row) return;
      tastemap.set({ selection: { kind: "item", row: Number(row) } });
      window.dash_clientside.set_props("compare-lists-item", { value: null });
    },
  };
})();
