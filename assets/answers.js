// The panels in the browser: what the filter fields select, and when the wide sheet is open.
(() => {
  const tastemap = (window.tastemap ??= {});

  // Each value is an attribute's title and a label, and for a segment or a saved group also that group.
  tastemap.groupOf = (values) => {
    const chosen = (values ?? []).map((value) => JSON.parse(value));
    if (!chosen.length) return null;
    const filters = new Map();
    for (const [title, label] of chosen) filters.set(title, [...(filters.get(title) ?? []), label]);
    return (chosen.length === 1 && chosen[0][2]) || { filters: Object.fromEntries(filters) };
  };

  // With no filters left, a group that is compared with another is everyone. One that stands alone is deselected.
  tastemap.selectionOf = (values, before) => {
    const [group, versus] = [tastemap.groupOf(values), before?.versus ?? null];
    return group || versus ? { kind: "group", group: group ?? { filters: {} }, versus } : null;
  };
})();

(window.dash_clientside ??= {}).answers = {
  // All that the open sheet depends on, so that nothing else asks the server for it.
  sheet(sheet, run, view, selection, revision, before) {
    const compared = sheet === "comparison" ? selection : null;
    const open = sheet && run && view === "explore" && (sheet !== "comparison" || selection?.kind === "group");
    const now = open ? { sheet, run, selection: compared, revision, width: innerWidth } : null;
    return JSON.stringify(now) === JSON.stringify(before ?? null) ? window.dash_clientside.no_update : now;
  },
  closed(opened, shown) {
    if (!opened && shown) tastemap.set({ sheet: null });
  },
};
