// Saves any plot as it is viewed, with its title above and its caption below, as SVG or as a large PNG.
(() => {
  const tastemap = (window.tastemap ??= {});
  const PNG_WIDTH = 3000;
  const PAD = 16;

  const legal = (xml) => xml.replace(/\p{Cc}/gu, " "); // a name may hold control characters, and XML may not

  // WebGL points become shapes, which stay crisp at any size. 3D stays a picture, rendered at the final size.
  async function plotted(gd, width, height) {
    const frame = tastemap.frame(gd);
    const data = gd.data.map((trace) => ({
      ...trace,
      type: trace.type === "scattergl" ? "scatter" : trace.type,
      ...(trace.meta?.side && { marker: { ...trace.marker, opacity: trace.marker.opacity * (gd.faded?.points ?? 1) } }),
    }));
    const layout = structuredClone(gd.layout);
    layout.images?.forEach((image) => (image.opacity = gd.faded?.wash));
    if (frame?.camera) layout.scene = { ...layout.scene, camera: frame.camera };
    else if (layout.meta?.marks) {
      Object.assign(layout.xaxis, { autorange: false, range: frame.ranges.slice(0, 2) });
      Object.assign(layout.yaxis, { autorange: false, range: frame.ranges.slice(2) });
    }
    const config = { plotGlPixelRatio: Math.min(4, Math.ceil(PNG_WIDTH / width)) };
    const text = await Plotly.toImage({ data, layout, config }, { format: "svg", width, height, imageDataOnly: true });
    return new DOMParser().parseFromString(legal(text), "image/svg+xml").documentElement;
  }

  function paragraph(text, top, width, { size, weight, fill, family }) {
    const lines = [];
    for (const word of text.split(" ").filter(Boolean)) {
      const fits =
        lines.length && tastemap.textWidth(`${lines.at(-1)} ${word}`, `${weight} ${size}px ${family}`) <= width;
      lines.push(fits ? `${lines.pop()} ${word}` : word);
    }
    const style = { x: PAD, fill, "font-size": size, "font-weight": weight, "font-family": family };
    const nodes = lines.map((line, place) =>
      tastemap.svg("text", { ...style, y: top + size * (1 + 1.3 * place) }, line),
    );
    return { nodes, bottom: top + (lines.length ? size * 1.3 * lines.length + 8 : 0) };
  }

  const titleOf = ({ layout, marks }) =>
    [layout.meta?.title, marks?.focus && tastemap.unescape(marks.focus.name)].filter(Boolean).join(": ");

  async function compose(gd) {
    const { width, height, font } = gd._fullLayout;
    const caption = gd.layout.meta?.caption ?? "";
    const heading = { size: width > 700 ? 20 : 14, weight: 650, fill: "#1d2433", family: font.family };
    const above = paragraph(gd.layout.title?.text ? "" : titleOf(gd), PAD, width, heading);
    const small = { size: width > 700 ? 12 : 10, weight: 400, fill: "#5f6b7c", family: font.family };
    const below = paragraph(caption, above.bottom + height + 8, width, small);
    const layers = [
      await plotted(gd, width, height),
      ...[...gd.querySelectorAll(".overlay")].map((layer) => layer.cloneNode(true)),
    ];
    const size = { width: width + 2 * PAD, height: Math.ceil(below.bottom + PAD / 2) };
    return tastemap.svg(
      "svg",
      { ...size, viewBox: `0 0 ${size.width} ${size.height}` },
      tastemap.svg("rect", { ...size, fill: "white" }),
      tastemap.svg("g", { transform: `translate(${PAD},${above.bottom})` }, ...layers),
      ...above.nodes,
      ...below.nodes,
    );
  }

  async function rasterise(text, picture) {
    const image = new Image();
    image.src = `data:image/svg+xml;charset=utf-8,${encodeURIComponent(text)}`;
    await image.decode();
    const [width, height] = ["width", "height"].map((name) => Number(picture.getAttribute(name)));
    const canvas = Object.assign(document.createElement("canvas"), {
      width: PNG_WIDTH,
      height: (PNG_WIDTH * height) / width,
    });
    canvas.getContext("2d", { willReadFrequently: true }).drawImage(image, 0, 0, canvas.width, canvas.height);
    return new Promise((done) => canvas.toBlob(done));
  }

  async function save(gd, kind) {
    const picture = await compose(gd);
    const text = legal(new XMLSerializer().serializeToString(picture));
    const file = kind === "svg" ? new Blob([text], { type: "image/svg+xml" }) : await rasterise(text, picture);
    const words = (titleOf(gd) || gd.layout.title?.text || "").match(/[\p{L}\p{N}]+/gu) ?? ["plot"];
    const download = `${words.join("-").toLowerCase().slice(0, 80)}.${kind}`;
    const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(file), download });
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  }

  document.addEventListener("click", async (event) => {
    const button = event.target.closest("[data-export]");
    const gd = button && document.getElementById(button.dataset.plot)?.querySelector(".js-plotly-plot");
    if (!gd || button.ariaBusy) return;
    button.ariaBusy = "true";
    try {
      await save(gd, button.dataset.export);
    } finally {
      button.ariaBusy = null;
    }
  });
})();
