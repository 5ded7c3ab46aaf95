// Dash changes its Redux store about a dozen times for each callback, and after each change every component in the page
// looks itself up again, which would be most of a click's time. So components are told only of changes that can show,
// and once of those that come together. Dash's scheduler subscribes before the store is listed here, and hears of all.
(() => {
  const UNSHOWN = new Set(["callbacks", "changed", "paths", "profile"]);

  function quieten(store) {
    const { subscribe, getState } = store;
    store.subscribe = (listener) => {
      let seen = getState();
      const tell = () => {
        const [before, now] = [seen, (seen = getState())];
        if (Object.keys(now).some((part) => now[part] !== before[part] && !UNSHOWN.has(part))) listener();
      };
      // React undoes a key or a click that its control has not heard of by the end of the event.
      return subscribe(() => (window.event instanceof UIEvent ? tell() : queueMicrotask(tell)));
    };
    return store;
  }

  const stores = (window.dash_stores ??= []);
  stores.push = (store) => Array.prototype.push.call(stores, quieten(store));
})();
