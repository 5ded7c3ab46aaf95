// Explore in the browser: its zoom in the address, and the search box.
(() => {
  const tastemap = (window.tastemap ??= {});
  const SETTLING = 150; // milliseconds for which a camera must rest
  const map = () => tastemap.mapIn(document.getElementById("map-frame"));
  let noted = null;
  let gliding, lastKind;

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

  // The server picks the first match, since a quick typist presses Enter before the list has caught up.
  function takeFirstMatch({ key, target }) {
    if (key !== "Enter" || target.id !== "search") return;
    const list = document.getElementById(target.getAttribute("aria-controls"));
    if (list?.querySelector("[data-combobox-selected]")) return;
    tastemap.set({ "search-entered": { query: target.value, time: Date.now() } });
  }

  document.addEventListener("keydown", takeFirstMatch, true);

  (window.dashMantineFunctions ??= {}).unfiltered = ({ options }) => options;

  (window.dash_clientside ??= {}).explore = {
    zoom(zoom) {
      if (String(zoom) === String(noted)) return;
      noted = zoom;
      if (map() && (!zoom || zoom.length === tastemap.frame(map()).dims ** 2)) tastemap.camera.zoomTo(map(), zoom);
    },
    // The button that was pressed is about to be replaced, so the keyboard goes on from the top of the panel.
    turnPage(selection) {
      const [before, now] = [lastKind, (lastKind = selection?.kind)];
      if (now === "campaign" && before === now) return; // a setting has changed, and the viewer stays with it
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
