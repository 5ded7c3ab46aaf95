// A map as a 16:9 slide, with its headline, its period, its key and its notes. It is drawn by the same code as the
// screen, from the same points, so that the two cannot differ in what they show.
(() => {
  const tastemap = (window.tastemap ??= {});
  const [WIDTH, HEIGHT] = [1280, 720];
  const [PAD, TOP] = [32, 20];
  const KEY = 26; // pixels below the map
  const BESIDE_NAMES = 0.6; // the share of the width that the bulk may take

  // The screen's frame, moved and scaled into the box. A whole 2D map is framed anew, and any other view is kept.
  function reframed(gd, box) {
    const screen = tastemap.frame(gd);
    const whole = screen.dims === 2 && !tastemap.camera.zoomOf(gd);
    const from = whole ? tastemap.overlay.viewOf(gd.layout.meta, screen).extent : screen.box;
    const to = whole ? { ...box, top: box.top + 6, bottom: box.bottom - KEY } : box;
    const width = (to.right - to.left) * (whole ? BESIDE_NAMES : 1);
    const scale = Math.min(width / (from.right - from.left), (to.bottom - to.top) / (from.bottom - from.top));
    const [[fromX, fromY], [toX, toY]] = [from, to].map(tastemap.boxes.middle);
    const project = (at) => {
      const [x, y, depth] = screen.project(at);
      return [toX + scale * (x - fromX), toY + scale * (y - fromY), depth];
    };
    return { ...screen, box, project, isSlide: true };
  }

  // What is selected, if it is in the picture.
  function subjectOf({ focus, groups = [] } = {}, { box, project }) {
    if (focus) return tastemap.boxes.holds(box, project(focus.at)) ? tastemap.unescape(focus.name) : "";
    return groups.map((group) => group.key).join(" and ");
  }

  // On one line: in smaller letters if need be, and else cut short.
  function oneLine(text, sizes, font) {
    const blocks = sizes.map((size) => tastemap.block(text, { ...font, size }, WIDTH - 2 * PAD - 30));
    const last = blocks.at(-1);
    return blocks.find((block) => block.lines.length < 2) ?? { ...last, lines: [`${last.lines[0]}…`] };
  }

  // The slide, its title for the file's name, and the `frame` in which its map is drawn.
  tastemap.slide = (gd) => {
    const { INK, MUTED } = tastemap.inks;
    const [{ meta }, { family }] = [gd.layout, tastemap.frame(gd)];
    const notesWith = (outside) => {
      const beyond = outside ? `Points outside this view: ${outside.toLocaleString("en")}.` : "";
      return tastemap.block(`${meta.caption} ${meta.notes} ${beyond}`, { size: 10.5, family }, WIDTH - 2 * PAD);
    };
    const notesTop = HEIGHT - 14 - notesWith(99_999).height;
    const box = { left: PAD - 10, right: WIDTH - PAD + 10, top: TOP + 60, bottom: notesTop - 2 };
    const frame = reframed(gd, box);
    const drawn = tastemap.overlay.compose(meta, gd.marks, frame);
    const points = tastemap.shapes.points(frame);
    points.layer.setAttribute("opacity", drawn.opacity);

    const subject = subjectOf(gd.marks, frame);
    const headline = oneLine(subject || meta.headline, [27, 22, 18], { weight: 700, family });
    const size = { x: box.left, y: box.top, width: box.right - box.left, height: box.bottom - box.top };
    const clipped = { ...size, viewBox: Object.values(size).join(" ") };
    const picture = tastemap.svg(
      "svg",
      { width: WIDTH, height: HEIGHT, viewBox: `0 0 ${WIDTH} ${HEIGHT}`, "font-family": family },
      tastemap.svg("rect", { width: WIDTH, height: HEIGHT, fill: "white" }),
      tastemap.svg("svg", clipped, ...drawn.ground, points.layer, ...drawn.above),
      tastemap.write(headline, PAD, TOP, { fill: INK }),
      tastemap.write(oneLine(meta.scope, [14, 12], { family }), PAD, TOP + 36, { fill: MUTED }),
      tastemap.write(notesWith(points.outside), PAD, notesTop, { fill: MUTED }),
    );
    return { picture, frame, title: [meta.title, subject].filter(Boolean).join(": ") };
  };
})();
