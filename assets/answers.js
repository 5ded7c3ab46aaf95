// Mantine's own search matches anywhere in a label, so that "male" would offer "Female" first.
(window.dashMantineFunctions ??= {}).wordStarts = ({ options, search }) => {
  const words = (text) =>
    text
      .normalize("NFD")
      .replace(/\p{M}/gu, "")
      .toLowerCase()
      .match(/[\p{L}\p{N}]+/gu) ?? [];
  const wanted = words(search);
  const matches = ({ label }) => wanted.every((start) => words(label).some((word) => word.startsWith(start)));
  return options.map(({ group, items }) => ({ group, items: items.filter(matches) }));
};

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
