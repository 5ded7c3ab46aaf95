// The lasso on Explore's map. It is drawn here, so that Plotly neither tests nor redraws any point.
(() => {
  const tastemap = (window.tastemap ??= {});
  const MOST_CORNERS = 40;
  const frame = () => document.getElementById("map-frame");
  const isOn = () => frame()?.classList.contains("lassoing");
  let part = null; // of the selection, which the outline becomes. Without one it is selected as a group

  function setLasso(on, wanted = null) {
    part = wanted;
    frame().classList.toggle("lassoing", on);
    frame().querySelector("[data-tool=lasso]").ariaPressed = on;
  }

  function draw(gd, start) {
    const { left, top } = gd.getBoundingClientRect();
    const trail = gd.querySelector(".overlay").appendChild(tastemap.svg("polygon", { class: "trail" }));
    const pixels = [];
    const extend = (event) => {
      pixels.push([event.clientX - left, event.clientY - top]);
      trail.setAttribute("points", pixels.join(" "));
    };
    const finish = () => {
      removeEventListener("pointermove", extend);
      trail.remove();
      if (pixels.length >= 3) select(gd, pixels);
    };
    extend(start);
    addEventListener("pointermove", extend);
    addEventListener("pointerup", finish, { once: true });
  }

  function select(gd, pixels) {
    const { box, ranges } = tastemap.frame(gd);
    const corners = pixels.filter((_, place) => place % Math.ceil(pixels.length / MOST_CORNERS) === 0);
    const outline = corners.map(([x, y]) =>
      tastemap.camera.rounded([
        ranges[0] + ((x - box.left) / (box.right - box.left)) * (ranges[1] - ranges[0]),
        ranges[3] - ((y - box.top) / (box.bottom - box.top)) * (ranges[3] - ranges[2]),
      ]),
    );
    const group = { outline };
    tastemap.set(part ? { [`selection.${part}`]: group } : { selection: { kind: "group", group, versus: null } });
    setLasso(false);
  }

  document.addEventListener("click", ({ target }) => {
    const wanted = target.closest("[data-lasso]")?.dataset.lasso;
    if (wanted) {
      setLasso(true, wanted);
      frame().focus();
    } else if (target.closest("[data-tool=lasso]")) setLasso(!isOn());
  });

  document.addEventListener("pointerdown", (event) => {
    const gd = event.target.matches(".lassoing") && tastemap.mapIn(frame());
    if (gd && tastemap.frame(gd).dims === 2) draw(gd, event);
  });

  document.addEventListener("tastemap-set", ({ detail }) => detail.dims === 3 && setLasso(false));

  // A lasso that was taken up for one selection ends with it.
  tastemap.onChange((fields) => part && fields.includes("selection") && setLasso(false));

  function giveUp(event) {
    if (event.key !== "Escape" || !isOn()) return;
    setLasso(false);
    event.stopPropagation();
  }

  addEventListener("keydown", giveUp, true);
})();
