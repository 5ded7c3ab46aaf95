// Explore in the browser: the lasso, zoom and keys. What they lead to is written to the shell's stores.
(() => {
  const tastemap = (window.tastemap ??= {});
  const MOST_CORNERS = 40;
  const VECTORS = ["eye", "center", "up"];
  const wanted = { marks: {}, zoom: null };

  const map = () => document.querySelector("#map .js-plotly-plot");
  const frame = () => (map()?.layout?.meta?.marks ? tastemap.frame(map()) : null);
  const rounded = (numbers) => numbers.map((number) => Number(number.toFixed(4)));

  // Zoom is the two axes' ranges in 2D, the camera's three vectors in 3D, and null for the whole map.
  function currentZoom() {
    const { camera, ranges } = frame();
    if (camera) return rounded(VECTORS.flatMap((name) => [..."xyz"].map((axis) => camera[name][axis])));
    return map().layout.xaxis.autorange ? null : rounded(ranges);
  }

  function zoomTo(zoom) {
    if (frame().dims === 3) {
      const numbers = zoom ?? map().layout.meta.home;
      const vectors = VECTORS.map((name, i) => [
        name,
        { x: numbers[3 * i], y: numbers[3 * i + 1], z: numbers[3 * i + 2] },
      ]);
      return Plotly.relayout(map(), { "scene.camera": Object.fromEntries(vectors) });
    }
    if (!zoom) return Plotly.relayout(map(), { "xaxis.autorange": true, "yaxis.autorange": true });
    return Plotly.relayout(map(), { "xaxis.range": zoom.slice(0, 2), "yaxis.range": zoom.slice(2) });
  }

  function noteZoom(change) {
    if (!frame() || !Object.keys(change).some((name) => /range|camera/.test(name))) return;
    const zoom = currentZoom();
    if (String(zoom) === String(wanted.zoom)) return;
    wanted.zoom = zoom;
    tastemap.set({ zoom });
  }

  // Scales the view and moves it by shares of its size. In 3D the camera circles instead of moving.
  function nudge(scale, right = 0, up = 0) {
    const { dims, ranges } = frame();
    if (dims === 2) {
      const stretch = ([low, high], by) =>
        [-0.5, 0.5].map((end) => (low + high) / 2 + (high - low) * (end * scale + by));
      return zoomTo([...stretch(ranges.slice(0, 2), right), ...stretch(ranges.slice(2), up)]);
    }
    const [x, y, z, ...rest] = currentZoom();
    const [cos, sin] = [Math.cos(2 * right), Math.sin(2 * right)];
    return zoomTo([scale * (x * cos - y * sin), scale * (x * sin + y * cos), scale * (z + 2 * up), ...rest]);
  }

  function zoomToSelection() {
    const { focus, groups = [] } = wanted.marks;
    const points = [...(focus ? [focus.at] : []), ...groups.flatMap((group) => group.at)];
    if (!points.length || frame().dims === 3) return;
    const extent = (axis) => {
      const values = points.map((at) => at[axis]).sort((a, b) => a - b);
      const trimmed = Math.floor(values.length / 10); // a few far strays would keep the rest small
      const kept = [values[trimmed], values.at(-1 - trimmed), ...(focus ? [focus.at[axis]] : [])];
      const pad = (Math.max(...kept) - Math.min(...kept)) / 5 || focus?.spread[axis] * 3 || 1;
      return [Math.min(...kept) - pad, Math.max(...kept) + pad];
    };
    zoomTo([...extent(0), ...extent(1)]);
  }

  // The lasso is drawn here, so that Plotly neither tests nor redraws any point. Only its outline is sent.
  function setLasso(on) {
    document.getElementById("map-frame").classList.toggle("lassoing", on);
    document.querySelector("[data-tool=lasso]").ariaPressed = on;
  }

  function lasso(start) {
    const { left, top } = map().getBoundingClientRect();
    const {
      box,
      ranges: [x0, x1, y0, y1],
    } = frame();
    const trail = map()
      .querySelector(".overlay")
      .appendChild(tastemap.svg("polygon", { class: "trail" }));
    const pixels = [];
    const extend = (event) => {
      pixels.push([event.clientX - left, event.clientY - top]);
      trail.setAttribute("points", pixels.join(" "));
    };
    const finish = () => {
      removeEventListener("pointermove", extend);
      trail.remove();
      if (pixels.length < 3) return;
      const corners = pixels.filter((_, place) => place % Math.ceil(pixels.length / MOST_CORNERS) === 0);
      const outline = corners.map(([x, y]) =>
        rounded([
          x0 + ((x - box.left) / (box.right - box.left)) * (x1 - x0),
          y1 - ((y - box.top) / (box.bottom - box.top)) * (y1 - y0),
        ]),
      );
      setLasso(false);
      tastemap.set({ selection: { kind: "group", group: { outline }, versus: null } });
    };
    extend(start);
    addEventListener("pointermove", extend);
    addEventListener("pointerup", finish, { once: true });
  }

  const TOOLS = {
    lasso: () => setLasso(!document.querySelector(".lassoing")),
    in: () => nudge(1 / 1.6),
    out: () => nudge(1.6),
    selection: zoomToSelection,
    fit: () => zoomTo(null),
  };
  const KEYS = {
    ArrowLeft: () => nudge(1, -0.15),
    ArrowRight: () => nudge(1, 0.15),
    ArrowUp: () => nudge(1, 0, 0.15),
    ArrowDown: () => nudge(1, 0, -0.15),
    "+": TOOLS.in,
    "=": TOOLS.in,
    "-": TOOLS.out,
    0: TOOLS.fit,
    Escape: () => (document.querySelector(".lassoing") ? setLasso(false) : tastemap.set({ selection: null })),
  };

  document.addEventListener("click", (event) => {
    const tool = event.target.closest("[data-tool]");
    if (tool && frame()) TOOLS[tool.dataset.tool]();
  });

  document.addEventListener("pointerdown", (event) => {
    if (event.target.matches(".lassoing") && frame()?.dims === 2) lasso(event);
  });

  document.addEventListener("keydown", (event) => {
    const { key, target } = event;
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (target.closest("#map-frame") && KEYS[key] && frame()) KEYS[key]();
    else if (key === "/" && !target.matches("input, textarea")) document.getElementById("search").focus();
    else return;
    event.preventDefault();
  });

  // The server picks the first match, since a quick typist presses Enter before the list has caught up.
  function takeFirstMatch({ key, target }) {
    if (key !== "Enter" || target.id !== "search") return;
    const list = document.getElementById(target.getAttribute("aria-controls"));
    if (list?.querySelector("[data-combobox-selected]")) return;
    tastemap.set({ "search-entered": { query: target.value, time: Date.now() } });
  }

  document.addEventListener("keydown", takeFirstMatch, true);

  function watchMap(gd) {
    tastemap.overlay.mark(gd, wanted.marks);
    tastemap.selectOnClick(gd);
    gd.on("plotly_relayout", noteZoom);
    gd.on("plotly_afterplot", () => {
      gd.closest("#map-frame").dataset.dims = frame()?.dims ?? "";
      if (frame()?.dims === 3) setLasso(false);
    });
    gd.on("plotly_legendclick", ({ data, curveNumber }) => {
      tastemap.set({ highlight: gd.layout.meta.highlight ? null : data[curveNumber].meta.label });
      return false;
    });
  }

  addEventListener("DOMContentLoaded", () =>
    tastemap.onPlot((gd) => {
      if (gd.closest("#map")) watchMap(gd);
      if (gd.closest("#graph")) tastemap.selectOnClick(gd);
    }),
  );

  (window.dashMantineFunctions ??= {}).unfiltered = ({ options }) => options;

  (window.dash_clientside ??= {}).explore = {
    mark(marks) {
      wanted.marks = marks ?? {};
      if (map()) tastemap.overlay.mark(map(), wanted.marks);
    },
    zoom(zoom) {
      if (String(zoom) === String(wanted.zoom)) return;
      wanted.zoom = zoom;
      if (frame() && (!zoom || zoom.length === frame().dims ** 2)) zoomTo(zoom);
    },
    // The button that was pressed is about to be replaced, so the keyboard goes on from the top of the panel.
    turnPage() {
      const panel = document.getElementById("panel");
      if (document.activeElement.matches("#panel [data-set]")) panel.focus();
      panel.scrollTop = 0;
    },
    found(value) {
      if (!value) return;
      const [kind, row] = value.split(":");
      tastemap.set({ selection: { kind, row: Number(row) } });
      document.getElementById("panel").focus(); // leaving the box also empties it
      window.dash_clientside.set_props("search", { value: null });
    },
  };
})();
