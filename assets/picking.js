// Which point of a map is under the pointer. One answer serves the hover and the click, in 2D and in 3D, and it is
// what is drawn on top. Names are elements of their own, and take their own clicks.
(() => {
  const tastemap = (window.tastemap ??= {});
  const STILL = 4; // pixels that the pointer may move in a click
  const REACH = 8; // pixels within which a point that is missed still counts

  // How far outside its shape the pointer is, in pixels: negative inside. Items are diamonds.
  const outside = (side, across, down, radius) =>
    side === "items"
      ? (Math.abs(across) + Math.abs(down) - 1.3 * radius) / Math.SQRT2
      : Math.hypot(across, down) - radius;

  // Of overlay.js's marks under the pointer, the nearest.
  function pickMark(marks, x, y, slack) {
    const distance = ({ pixel }) => Math.hypot(pixel[0] - x, pixel[1] - y);
    const hit = ({ side, pixel, radius }) => outside(side, pixel[0] - x, pixel[1] - y, radius) <= slack;
    return marks.filter(hit).sort((a, b) => distance(a) - distance(b))[0];
  }

  // Of the points that cover the pixel, the last drawn or in 3D the foremost. Else the nearest within reach.
  function pickPoint({ traces, project, solidity }, x, y) {
    let best = { miss: REACH, depth: Infinity };
    for (const trace of traces) {
      const { side } = trace.meta;
      for (let i = 0; i < trace.customdata.length; i++) {
        const [across, down, depth = 0] = project([trace.x[i], trace.y[i], trace.z?.[i]]);
        const radius = (solidity * (trace.marker.size[i] ?? trace.marker.size)) / 2;
        const miss = Math.max(0, outside(side, across - x, down - y, radius));
        if (miss < best.miss || (miss === best.miss && depth <= best.depth))
          best = { miss, depth, trace, i, pixel: [across, down] };
      }
    }
    const { trace, i, pixel } = best;
    if (!trace) return null;
    const [code, { side, quiet }] = [trace.customdata[i], trace.meta];
    const colour = quiet ? undefined : trace.marker.color;
    return { side, row: code < 0 ? -1 - code : code, name: trace.text[i], note: trace.name, pixel, colour };
  }

  // Marks lie above the items that have come forward, and those above all other points.
  function pick(gd, { target, clientX, clientY }) {
    const frame = target.matches(".nsewdrag, canvas") && gd.drawn && tastemap.frame(gd);
    if (!frame) return null;
    const { left, top } = gd.getBoundingClientRect();
    const [x, y] = [clientX - left, clientY - top];
    const { targets, forward } = gd.drawn;
    return pickMark(targets, x, y, 1.5) ?? pickMark(forward, x, y, 0) ?? pickPoint(frame, x, y);
  }

  // A family's name brings its items forward.
  function showFamily(gd, { members }) {
    tastemap.overlay.hover(gd, members.map(tastemap.frame(gd).project));
  }

  function showTip(gd, point, { clientX, clientY }) {
    document.querySelector(".map-tip")?.remove();
    gd.classList.toggle("pointing", Boolean(point));
    tastemap.overlay.hover(gd, point ? [point.pixel] : [], point?.side, point?.colour);
    if (!point) return;
    const part = (tag, text) => Object.assign(document.createElement(tag), { textContent: tastemap.unescape(text) });
    const tip = document.body.appendChild(Object.assign(document.createElement("div"), { className: "map-tip" }));
    tip.append(part("b", point.name), part("div", point.note));
    tip.style.left = `${Math.max(0, Math.min(clientX + 14, innerWidth - tip.offsetWidth - 4))}px`;
    tip.style.top = `${Math.min(clientY + 14, innerHeight - tip.offsetHeight - 4)}px`;
  }

  // Calls `picked` with the `side` and the `row` of each point that is clicked. A drag is no click.
  tastemap.onPick = (gd, picked) => {
    const press = (down) => {
      const point = down.button === 0 && pick(gd, down);
      const family = down.button === 0 && down.target.closest(".family")?.family;
      const release = (up) => {
        const still = Math.hypot(up.x - down.x, up.y - down.y) < STILL;
        if (still && point && point.row !== null) picked(point);
        if (still && family) tastemap.camera.zoomToPoints(gd, family.members);
      };
      addEventListener("pointerup", release, { once: true, capture: true });
      showTip(gd, null, down);
    };
    gd.addEventListener("pointerdown", press, true);
    gd.addEventListener("pointermove", (event) => {
      showTip(gd, !event.buttons && pick(gd, event), event);
      const family = event.target.closest(".family")?.family;
      if (family) showFamily(gd, family);
    });
    for (const away of ["pointerleave", "wheel"]) gd.addEventListener(away, (event) => showTip(gd, null, event), true);
  };
})();
