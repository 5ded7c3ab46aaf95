// Turns a click on a plot into the selection. A point carries an item's row, or -1 less a user's row.
(() => {
  const tastemap = (window.tastemap ??= {});
  const STILL = 4; // pixels that the pointer may move in a click

  function select(point) {
    const code = point?.customdata;
    if (!Number.isInteger(code)) return;
    tastemap.set({ selection: code >= 0 ? { kind: "item", row: code } : { kind: "user", row: -1 - code } });
  }

  // In 3D, Plotly reports a click whenever a button is down over a point, so turning the map would select.
  tastemap.selectOnClick = (gd) => {
    const solid = () => tastemap.frame(gd)?.dims === 3;
    let hovered, pressed;
    gd.on("plotly_click", ({ points }) => solid() || select(points[0]));
    gd.on("plotly_hover", ({ points }) => (hovered = points[0]));
    gd.on("plotly_unhover", () => (hovered = null));
    gd.addEventListener("pointerdown", ({ x, y }) => (pressed = { x, y, point: hovered }), true);
    gd.addEventListener("click", ({ x, y, target }) => {
      if (solid() && target.matches("canvas") && Math.hypot(x - pressed.x, y - pressed.y) < STILL)
        select(pressed.point);
    });
  };
})();
