// Compare in the browser: it follows the shell's stores only while it is shown.
(() => {
  const tastemap = (window.tastemap ??= {});

  // The named stores' values as one object, if Compare is shown and they differ from what it last saw.
  tastemap.whileComparing = (names, ...values) => {
    const [view, before] = values.slice(names.length);
    const now = Object.fromEntries(names.map((name, place) => [name, values[place] ?? null]));
    return view === "compare" && JSON.stringify(now) !== JSON.stringify(before)
      ? now
      : window.dash_clientside.no_update;
  };
})();
