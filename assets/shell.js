// The shell's stores, as the browser writes them: buttons that set them, and the page's address.
(() => {
  const tastemap = (window.tastemap ??= {});
  const FLEETING = ["zoom", "nu"]; // a change to these alone is not a step in the history

  tastemap.set = (stores) => {
    if ("colour" in stores) stores = { highlight: null, ...stores }; // a highlight belongs to one colouring
    if ("selection" in stores) stores = { nu: null, ...stores }; // and a threshold to one item
    document.dispatchEvent(new CustomEvent("tastemap-set", { detail: stores }));
    for (const [id, data] of Object.entries(stores)) window.dash_clientside.set_props(id, { data });
  };

  document.addEventListener("click", (event) => {
    const button = event.target.closest("[data-set]");
    if (button) tastemap.set(JSON.parse(button.dataset.set));
  });

  const address = (first) => ({ query: location.search, first, time: Date.now() });
  addEventListener("popstate", () => tastemap.set({ address: address(false) }));

  const url = (query) => location.pathname + (query ? `?${query}` : "");

  function step(query) {
    const fields = new URLSearchParams(query);
    FLEETING.forEach((name) => fields.delete(name));
    return fields.toString();
  }

  function hasWebGL() {
    const context = document.createElement("canvas").getContext("webgl");
    context?.getExtension("WEBGL_lose_context")?.loseContext();
    return Boolean(context);
  }

  (window.dash_clientside ??= {}).shell = {
    start: () => [address(true), hasWebGL()],
    go(onward) {
      if (!onward) return;
      history.pushState(null, "", url(onward.query));
      tastemap.set({ address: address(false) });
    },
    settle(query) {
      if (typeof query === "string") history.replaceState(null, "", url(query));
    },
    remember(query) {
      if (typeof query !== "string") return;
      history[step(query) === step(location.search) ? "replaceState" : "pushState"](null, "", url(query));
    },
  };
})();
