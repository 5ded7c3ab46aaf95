// What part of a map is in view. A zoom is the two axes' ranges in 2D, the camera's eye, centre and up in 3D, and
// null for the whole map.
(() => {
  const tastemap = (window.tastemap ??= {});
  const VECTORS = ["eye", "center", "up"];
  const CLOSEST = 1 / 8; // of the bulk's height: how much a zoom to some points shows at least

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
    const { camera, ranges } = tastemap.frame(gd);
    if (camera) return { ...layout, scene: { ...layout.scene, camera } };
    const autorange = Boolean(gd.layout.xaxis.autorange);
    const axis = (name, from) => ({ ...layout[name], autorange, range: ranges.slice(from, from + 2) });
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

  // A few far strays would keep the rest small, so they are left out. The `focus` never is.
  function zoomToPoints(gd, points, focus) {
    if (!points.length || tastemap.frame(gd).camera) return;
    const [[, bottom], [, top]] = gd.layout.meta.rim;
    const extent = (axis) => {
      const values = points.map((at) => at[axis]).sort((a, b) => a - b);
      const trimmed = Math.floor(values.length / 10);
      const kept = [values[trimmed], values.at(-1 - trimmed), ...(focus ? [focus.at[axis]] : [])];
      const [low, high] = [Math.min(...kept), Math.max(...kept)];
      const pad = Math.max((high - low) / 5, (CLOSEST * (top - bottom) - (high - low)) / 2);
      return [low - pad, high + pad];
    };
    zoomTo(gd, [...extent(0), ...extent(1)]);
  }

  const zoomToMarks = (gd) => zoomToPoints(gd, pointsOf(gd.marks), gd.marks.focus);

  // Brings a selection that is out of view into it. What can be seen, however near the edge, moves nothing.
  function reveal(gd) {
    const [{ focus }, { ranges, box, project }] = [gd.marks, tastemap.frame(gd)];
    const points = focus ? [focus.at] : pointsOf(gd.marks);
    const reach = tastemap.boxes.grown(box, 10); // a click finds a point whose middle is just outside
    if (!points.length || points.some((at) => tastemap.boxes.holds(reach, project(at)))) return;
    if (!focus && zoomOf(gd)) return zoomTo(gd, null);
    const [target] = points;
    if (!ranges) return zoomTo(gd, lookingAt(gd, target));
    const centred = (axis) => [-0.5, 0.5].map((end) => target[axis] + end * (ranges[2 * axis + 1] - ranges[2 * axis]));
    zoomTo(gd, [...centred(0), ...centred(1)]);
  }

  // The camera, moved to face this point from the same side and as far away as now.
  function lookingAt(gd, at) {
    const { scene } = gd.layout;
    const zoom = zoomOf(gd) ?? gd.layout.meta.home;
    const centre = [..."xyz"].map((axis, i) => {
      const [low, high] = scene[`${axis}axis`].range;
      return ((at[i] - low) / (high - low) - 0.5) * scene.aspectratio[axis];
    });
    return [...centre.map((value, i) => value + zoom[i] - zoom[3 + i]), ...centre, ...zoom.slice(6)];
  }

  tastemap.camera = { rounded, zoomOf, zoomTo, keeping, nudge, zoomToPoints, zoomToMarks, reveal };
})();
