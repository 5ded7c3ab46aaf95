// What part of a map is in view. A zoom is the two axes' ranges in 2D, the camera's eye, centre and up in 3D, and
// null for the whole map.
(() => {
  const tastemap = (window.tastemap ??= {});
  const VECTORS = ["eye", "center", "up"];
  const EDGE = 30; // pixels: a point nearer to the edge than this is not in view

  const rounded = (numbers) => numbers.map((number) => Number(number.toFixed(4)));
  const cameraOf = (numbers) =>
    Object.fromEntries(
      VECTORS.map((name, i) => [name, { x: numbers[3 * i], y: numbers[3 * i + 1], z: numbers[3 * i + 2] }]),
    );

  function zoomOf(gd) {
    const { camera, ranges } = tastemap.frame(gd);
    if (!camera) return gd.layout.xaxis.autorange ? null : rounded(ranges);
    const zoom = rounded(VECTORS.flatMap((name) => [..."xyz"].map((axis) => camera[name][axis])));
    const { home } = gd.layout.meta;
    return zoom.slice(0, 6).every((number, i) => Math.abs(number - home[i]) < 1e-3) ? null : zoom;
  }

  function zoomTo(gd, zoom) {
    if (tastemap.frame(gd).camera)
      return Plotly.relayout(gd, { "scene.camera": cameraOf(zoom ?? gd.layout.meta.home) });
    if (!zoom) return Plotly.relayout(gd, { "xaxis.autorange": true, "yaxis.autorange": true });
    return Plotly.relayout(gd, { "xaxis.range": zoom.slice(0, 2), "yaxis.range": zoom.slice(2) });
  }

  // The layout, showing what the plot shows now. Plotly itself forgets a scroll in 3D, and any zoom set by a script.
  function keeping(gd, layout) {
    const { camera } = tastemap.frame(gd);
    if (camera) return { ...layout, scene: { ...layout.scene, camera } };
    const zoom = zoomOf(gd);
    const axis = (name, from) => ({ ...layout[name], autorange: !zoom, range: zoom?.slice(from, from + 2) });
    return { ...layout, xaxis: axis("xaxis", 0), yaxis: axis("yaxis", 2) };
  }

  // Scales the view and moves it by shares of its size. In 3D the camera circles instead of moving.
  function nudge(gd, scale, right = 0, up = 0) {
    const { ranges } = tastemap.frame(gd);
    if (ranges) {
      const stretch = ([low, high], by) =>
        [-0.5, 0.5].map((end) => (low + high) / 2 + (high - low) * (end * scale + by));
      return zoomTo(gd, [...stretch(ranges.slice(0, 2), right), ...stretch(ranges.slice(2), up)]);
    }
    const [x, y, z, ...rest] = zoomOf(gd) ?? gd.layout.meta.home;
    const [cos, sin] = [Math.cos(2 * right), Math.sin(2 * right)];
    return zoomTo(gd, [scale * (x * cos - y * sin), scale * (x * sin + y * cos), scale * (z + 2 * up), ...rest]);
  }

  const pointsOf = ({ focus, groups = [] }) => [...(focus ? [focus.at] : []), ...groups.flatMap((group) => group.at)];

  function zoomToMarks(gd) {
    const [points, focus] = [pointsOf(gd.marks), gd.marks.focus];
    if (!points.length || tastemap.frame(gd).camera) return;
    const extent = (axis) => {
      const values = points.map((at) => at[axis]).sort((a, b) => a - b);
      const trimmed = Math.floor(values.length / 10); // a few far strays would keep the rest small
      const kept = [values[trimmed], values.at(-1 - trimmed), ...(focus ? [focus.at[axis]] : [])];
      const pad = (Math.max(...kept) - Math.min(...kept)) / 5 || focus?.spread[axis] * 3 || 1;
      return [Math.min(...kept) - pad, Math.max(...kept) + pad];
    };
    zoomTo(gd, [...extent(0), ...extent(1)]);
  }

  function inView(gd, at, edge = 0) {
    const { box, project } = tastemap.frame(gd);
    return tastemap.boxes.within(tastemap.boxes.around(...project(at).slice(0, 2), edge, edge), box);
  }

  // Brings a selection that is out of view into it: a point by moving there, and else by showing the whole map.
  function reveal(gd) {
    const [{ focus }, { ranges }] = [gd.marks, tastemap.frame(gd)];
    const points = focus ? [focus.at] : pointsOf(gd.marks);
    if (!zoomOf(gd) || !points.length || points.some((at) => inView(gd, at, EDGE))) return;
    const centred = (axis) =>
      [-0.5, 0.5].map((end) => focus.at[axis] + end * (ranges[2 * axis + 1] - ranges[2 * axis]));
    zoomTo(gd, focus && ranges ? [...centred(0), ...centred(1)] : null);
  }

  tastemap.camera = { rounded, zoomOf, zoomTo, keeping, nudge, zoomToMarks, inView, reveal };
})();
