// What a map's colours and marks mean: a list in the left margin for an attribute, and a line below the map.
(() => {
  const tastemap = (window.tastemap ??= {});
  const PAD = 10;
  const ROW = 18;
  const WIDEST = 180;

  const veil = ({ left, top, right, bottom }) =>
    tastemap.svg("rect", { x: left, y: top, width: right - left, height: bottom - top, fill: "white", opacity: 0.86 });

  // A click on a label highlights it, and one on any entry ends a highlight.
  function entriesOf({ legend, highlight }) {
    return legend.entries.map((entry) => {
      const clickable = !legend.apart && (highlight || entry.label);
      return { ...entry, sets: clickable && { highlight: highlight ? null : entry.label } };
    });
  }

  function list(meta, labels, opacity) {
    const { INK, MUTED } = tastemap.inks;
    const [left, family] = [labels.box.left + PAD, labels.family];
    const heading = tastemap.block(meta.legend.heading, { size: 12, weight: 700, family }, WIDEST);
    const note = tastemap.block(meta.legend.note, { size: 10.5, family }, WIDEST);
    let top = labels.box.top + PAD;
    const parts = [tastemap.write(heading, left, top, { fill: INK })];
    top += heading.height + 5;
    let width = Math.max(heading.width, note.width);
    for (const entry of entriesOf(meta)) {
      const row = tastemap.keyEntry(entry, left, top, { size: 11.5, family }, opacity);
      parts.push(row.shape);
      width = Math.max(width, row.width);
      top += ROW;
    }
    parts.push(tastemap.write(note, left, top, { fill: MUTED }));
    const box = { ...labels.box, right: left + width + 6, bottom: top + note.height + 4 };
    labels.taken.push(box);
    return tastemap.svg("g", { class: "legend" }, veil(box), ...parts);
  }

  function line(entries, labels, kind) {
    const { left, right, bottom } = labels.box;
    const key = tastemap.key(entries, 0, right - left - 2 * PAD, { size: 11.5, family: labels.family });
    const top = bottom - key.bottom - 6;
    labels.taken.push({ left, right: left + key.width + 2 * PAD, top, bottom });
    const behind = veil({ left: -PAD, top: -2, right: key.width + PAD, bottom: key.bottom + 4 });
    return tastemap.svg("g", { class: kind, transform: `translate(${left + PAD},${top + 2})` }, behind, ...key.parts);
  }

  function marksEntries({ focus, groups }, project) {
    const entries = groups
      .filter((group) => !group.beacon)
      .map(({ key, size, colour, side }) => ({ name: key, size, colour, side }));
    if (!focus) return entries;
    const ring = tastemap.shapes.ringShows(focus, project) ? (focus.ring ?? "") : "";
    const name = focus.row === null ? "Where the idea would land" : `Selected${ring}`;
    const colour = focus.row === null ? "white" : (focus.colour ?? tastemap.inks.ACCENT);
    return [{ name, side: focus.side, colour, edged: true }, ...entries];
  }

  // A legend that stands `apart` from its map is drawn only on a slide. A selection's entries replace the usual line.
  tastemap.legend = (meta, marks, frame, labels, opacity) => {
    const { legend, shown, families = [] } = meta;
    const wanted = legend && (frame.isSlide || !legend.apart);
    const wide = tastemap.regions.isWide(frame.box);
    const listed = wanted && legend.listed && wide;
    const entries = marksEntries(marks, frame.project);
    const selected = entries.length > 0;
    if (wanted && !listed) {
      if (legend.listed || !selected) entries.push(...entriesOf(meta));
      if (legend.heading) entries.unshift({ name: legend.heading, weight: 600 });
    }
    if (wanted && wide && !selected && families.length) entries.push({ name: legend.italics, italic: true });
    if (wanted && wide && !selected && meta.regions.some(({ loose }) => loose))
      entries.push({ name: "Dashed: loose segment" });
    if (wanted && shown && !frame.isSlide)
      entries.push({ name: frame.dims === 2 ? `${shown} Zoom in for more.` : shown });
    const below = entries.length ? [line(entries, labels, listed ? "key" : "key legend")] : [];
    return listed ? [list(meta, labels, opacity), ...below] : below;
  };
})();
