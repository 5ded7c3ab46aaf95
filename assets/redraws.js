// Dash changes its Redux store about a dozen times for each callback, and after each change every component in the page
// looks itself up again, which is most of a click's time. Most changes only move a callback along Dash's own queue, so
// components are not told of those. Dash's scheduler subscribes before it lists the store here, and hears of them all.
(() => {
  const UNSHOWN = new Set(["callbacks", "changed", "paths", "profile"]);

  function quieten(store) {
    const { subscribe, getState } = store;
    store.subscribe = (listener) => {
      let seen = getState();
      return subscribe(() => {
        const [before, now] = [seen, (seen = getState())];
        if (Object.keys(now).some((part) => now[part] !== before[part] && !UNSHOWN.has(part))) listener();
      });
    };
    return store;
  }

  const stores = (window.dash_stores ??= []);
  stores.push = (store) => Array.prototype.push.call(stores, quieten(store));
})();
