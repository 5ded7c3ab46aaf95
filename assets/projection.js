// Where a point of a Plotly map lies on the screen. Plotly has no public way to ask, so its internals are read here.
(() => {
  const tastemap = (window.tastemap ??= {});

  const times = (matrix, vector) =>
    [0, 1, 2, 3].map((row) => vector.reduce((sum, value, column) => sum + matrix[4 * column + row] * value, 0));

  function along(axis, value) {
    const [low, high] = axis.range;
    return ((value - low) / (high - low)) * axis._length;
  }

  function plane({ xaxis, yaxis }) {
    return ([x, y]) => [xaxis._offset + along(xaxis, x), yaxis._offset + yaxis._length - along(yaxis, y)];
  }

  function space(scene, size) {
    const { model, view, projection } = scene.glplot.cameraParams;
    const columns = [0, 1, 2, 3].map((axis) =>
      [0, 1, 2, 3].map((row) => (row === axis ? (scene.dataScale[axis] ?? 1) : 0)),
    );
    const [a, b, c, d] = columns.map((column) => times(projection, times(view, times(model, column))));
    return ([x, y, z]) => {
      const along = (row) => a[row] * x + b[row] * y + c[row] * z + d[row];
      const depth = along(3);
      if (!(depth > 0)) return [NaN, NaN];
      return [size.l + ((1 + along(0) / depth) * size.w) / 2, size.t + ((1 - along(1) / depth) * size.h) / 2, depth];
    };
  }

  // The box of the plot's first map in pixels, the `traces` of its points, and `project` from coordinates to pixels
  // and, in 3D, depth. Null while nothing is drawn.
  tastemap.frame = (gd) => {
    const layout = gd._fullLayout;
    const scene = layout?.scene?._scene;
    if (!(scene?.glplot?.cameraParams || layout?.xaxis?._length)) return null;
    const { width, height, xaxis, yaxis } = layout;
    const [left, top] = scene ? [0, 0] : [xaxis._offset, yaxis._offset];
    return {
      width,
      height,
      box: { left, top, right: scene ? width : left + xaxis._length, bottom: scene ? height : top + yaxis._length },
      family: layout.font.family,
      dims: scene ? 3 : 2,
      solidity: scene ? 1.5 : 1, // how much larger than its size a marker is drawn
      project: scene ? space(scene, layout._size) : plane(layout),
      ranges: scene ? null : [...layout.xaxis.range, ...layout.yaxis.range],
      camera: scene?.getCamera(),
      traces: gd._fullData.filter(({ meta, visible }) => meta?.side && visible === true),
    };
  };

  // Plotly's events cover neither a scroll in 3D nor a camera that is still gliding, so each rendered frame is checked.
  tastemap.watchCamera = (gd) => {
    const plot = gd._fullLayout?.scene?._scene?.glplot;
    if (!plot || plot.onrender?.watched) return;
    const render = plot.onrender;
    let last;
    plot.onrender = () => {
      render?.();
      const { model, view, projection } = plot.cameraParams;
      const now = [model, view, projection].join();
      if (now !== last) gd.emit("tastemap_camera");
      last = now;
    };
    plot.onrender.watched = true;
  };

  // Calls `found` once for each plot that is in the page or comes into it.
  tastemap.onPlot = (found) => {
    const plots = document.getElementsByClassName("js-plotly-plot");
    const seen = new WeakSet();
    const look = () => {
      for (const gd of plots) {
        if (!gd.on || seen.has(gd)) continue;
        seen.add(gd);
        found(gd);
      }
    };
    new MutationObserver(look).observe(document.documentElement, { childList: true, subtree: true });
    look();
  };
})();
