// Every box in which choices are found by typing: how its list is filtered, and Enter, which takes the first match.
(() => {
  const tastemap = (window.tastemap ??= {});
  const UNFINISHED = ["requested", "prioritized", "blocked", "executing", "watched", "executed"]; // Dash's queues
  const CALM_FRAMES = 3; // in which Dash hears of a key, or draws a list
  const functions = (window.dashMantineFunctions ??= {});
  let typedIn = null;

  // For a list that the server has filtered.
  functions.unfiltered = ({ options }) => options;

  const words = (text) =>
    text
      .normalize("NFD")
      .replace(/\p{M}/gu, "")
      .toLowerCase()
      .match(/[\p{L}\p{N}]+/gu) ?? [];

  // Mantine's own search matches anywhere in a label, so that "male" would offer "Female" first.
  functions.wordStarts = ({ options, search, limit }) => {
    const wanted = words(search);
    const matches = ({ label }) => wanted.every((start) => words(label).some((word) => word.startsWith(start)));
    const filtered = (entries) =>
      entries
        .filter((entry) => entry.items || matches(entry))
        .slice(0, limit)
        .map((entry) => (entry.items ? { ...entry, items: filtered(entry.items) } : entry));
    return filtered(options);
  };

  function isSearching() {
    const { callbacks } = window.dash_stores[0].getState();
    const searches = ({ changedPropIds }) => Object.keys(changedPropIds).some((id) => id.endsWith(".searchValue"));
    return UNFINISHED.some((queue) => callbacks[queue].some(searches));
  }

  const optionOf = (box, kind = "") =>
    document.getElementById(box.getAttribute("aria-controls"))?.querySelector(`[role=option]${kind}`);

  // A quick typist presses Enter before the list has caught up.
  async function takeFirstMatch(box) {
    const query = box.value;
    for (let calm = 0; calm < CALM_FRAMES; calm = isSearching() ? 0 : calm + 1) await new Promise(requestAnimationFrame);
    const first = box.value === query && optionOf(box);
    if (first && !first.matches("[data-checked]")) first.click();
  }

  document.addEventListener("input", ({ target }) => (typedIn = target), true);
  document.addEventListener("focusout", () => (typedIn = null), true);
  document.addEventListener(
    "keydown",
    ({ key, target, isComposing }) => {
      if (key !== "Enter" || isComposing || target !== typedIn || !target.matches("[aria-haspopup=listbox]")) return;
      typedIn = null;
      if (target.value.trim() && !optionOf(target, "[data-combobox-selected]")) takeFirstMatch(target);
    },
    true,
  );

  // For a box whose choices are selections, as JSON. It empties itself, ready for the next search.
  tastemap.selectFound = (id, value) => {
    if (!value) return;
    tastemap.set({ selection: JSON.parse(value) });
    window.dash_clientside.set_props(id, { value: null });
  };
})();
