// Explore in the browser: its zoom in the address, and the search box.
(() => {
  const tastemap = (window.tastemap ??= {});
  const SETTLING = 150; // milliseconds for which a camera must rest
  const map = () => tastemap.mapIn(document.getElementById("map-frame"));
  let noted = null;
  let gliding;

  function noteZoom() {
    const zoom = map() ? tastemap.camera.zoomOf(map()) : noted;
    if (String(zoom) === String(noted)) return;
    noted = zoom;
    tastemap.set({ zoom });
  }

  function watchZoom(gd) {
    gd.on("plotly_relayout", (change) => Object.keys(change).some((name) => /range/.test(name)) && noteZoom());
    gd.on("tastemap_camera", () => {
      clearTimeout(gliding);
      gliding = setTimeout(noteZoom, SETTLING);
    });
  }

  addEventListener("DOMContentLoaded", () => tastemap.onPlot((gd) => gd.closest("#map") && watchZoom(gd)));

  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.ctrlKey || event.metaKey || event.target.matches("input, textarea")) return;
    document.getElementById("search").focus();
    event.preventDefault();
  });

  // The button that was pressed is about to be replaced, so the keyboard goes on from the top of the panel.
  // A change to a part of the selection is only a setting, and the viewer stays with it.
  tastemap.onChange((fields) => {
    if (!fields.includes("selection")) return;
    const panel = document.getElementById("panel");
    if (document.activeElement.matches("#panel [data-set]")) panel.focus();
    panel.scrollTop = 0;
  });

  (window.dash_clientside ??= {}).explore = {
    zoom(zoom) {
      if (String(zoom) === String(noted)) return;
      noted = zoom;
      if (map() && (!zoom || zoom.length === tastemap.frame(map()).dims ** 2)) tastemap.camera.zoomTo(map(), zoom);
    },
    found(value) {
      tastemap.selectFound("search", value);
      if (value) document.getElementById("panel").focus(); // leaving the box also empties it
    },
    // `range` holds the item's least, greatest and opening ν, and their decimals.
    fitSlider(range) {
      if (!range) return window.dash_clientside.no_update;
      const [low, high, , decimals] = range;
      const ends = [`Loosely related · ν ${low.toFixed(decimals)}`, `Closely related · ν ${high.toFixed(decimals)}`];
      return [low, high, 10 ** -decimals, decimals, ...ends];
    },
  };
})();
