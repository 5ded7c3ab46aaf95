// The fields of the view, as the browser reads and writes them, and the page's address.
// Scripts load in the order of their names, and the others build on this one.
(() => {
  const tastemap = (window.tastemap ??= {});
  let fields = {}; // of the view, with their rules, as components/state/link.py declares them
  const listeners = [];

  // The component with this id as Dash holds it now, if it is in the page.
  tastemap.component = (id) =>
    id in window.dash_stores[0].getState().paths.strs ? window.dash_component_api.getLayout(id) : undefined;

  // A name is that of a store, or that of a part of one, such as "selection.size".
  tastemap.get = (name) => {
    const [store, part] = name.split(".");
    const { data } = tastemap.component(store).props;
    return (part ? data?.[part] : data) ?? null;
  };

  // `source` is the control that writes them, if any.
  tastemap.set = (stores, source) => {
    const reset = Object.entries(fields).filter(([, { resetBy }]) => resetBy.some((other) => other in stores));
    stores = { ...Object.fromEntries(reset.map(([name, field]) => [name, field.default])), ...stores };
    document.dispatchEvent(new CustomEvent("tastemap-set", { detail: stores }));
    for (const listener of listeners) listener(Object.keys(stores), source);
    for (const [name, value] of Object.entries(stores)) {
      const [store, part] = name.split(".");
      const whole = part && tastemap.get(store);
      if (part && !(whole && part in whole)) continue; // something else has been selected since
      window.dash_clientside.set_props(store, { data: part ? { ...whole, [part]: value } : value });
    }
  };

  // Calls `listener` with the names of the fields that are about to be written, by the browser or by the server.
  tastemap.onChange = (listener) => listeners.push(listener);

  // `props` are those that a reply is about to set, by the component's id. Other scripts may amend them.
  function announce(props) {
    const written = Object.keys(props).filter((id) => id in fields);
    if (written.length) for (const listener of listeners) listener(written);
    document.dispatchEvent(new CustomEvent("tastemap-reply", { detail: props }));
  }

  const send = window.fetch;
  window.fetch = async (...request) => {
    const response = await send(...request);
    const read = response.json.bind(response);
    response.json = async () => {
      const reply = await read();
      [reply?.sideUpdate, reply?.response].filter(Boolean).forEach(announce);
      return reply;
    };
    return response;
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

  (window.dash_clientside ??= {}).address = {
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
