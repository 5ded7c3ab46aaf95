// The shell's stores, as the browser writes them: buttons that set them, and the page's address.
(() => {
  const tastemap = (window.tastemap ??= {});
  let fields = {}; // of the view, with their rules, as components/state/link.py declares them

  tastemap.set = (stores) => {
    const reset = Object.entries(fields).filter(([, { resetBy }]) => resetBy.some((other) => other in stores));
    stores = { ...Object.fromEntries(reset.map(([name, field]) => [name, field.default])), ...stores };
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

  // What makes a step in the history: the query without its fleeting fields.
  const step = (query) => String([...new URLSearchParams(query)].filter(([name]) => !fields[name]?.fleeting));

  function hasWebGL() {
    const context = document.createElement("canvas").getContext("webgl");
    context?.getExtension("WEBGL_lose_context")?.loseContext();
    return Boolean(context);
  }

  (window.dash_clientside ??= {}).shell = {
    start(declared) {
      fields = declared;
      return [address(true), hasWebGL()];
    },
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
