// Saves any plot as it is viewed, with its title above and its caption below, as SVG or as a large PNG.
(() => {
  const tastemap = (window.tastemap ??= {});
  const PNG_WIDTH = 3000;
  const PAD = 16;

  const legal = (xml) => xml.replace(/\p{Cc}/gu, " "); // a name may hold control characters, and XML may not

  // WebGL points become shapes, which stay crisp at any size. 3D stays a picture, rendered at the final size.
  async function plotted(gd, width, height) {
    const frame = tastemap.frame(gd);
    const data = gd.data.map((trace) => ({ ...trace, type: trace.type === "scattergl" ? "scatter" : trace.type }));
    const layout = structuredClone(gd.layout);
    layout.images?.forEach((image) => (image.opacity = gd.faded?.wash));
    if (frame?.camera) layout.scene = { ...layout.scene, camera: frame.camera };
    else if (gd.faded) {
      Object.assign(layout.xaxis, { autorange: false, range: frame.ranges.slice(0, 2) });
      Object.assign(layout.yaxis, { autorange: false, range: frame.ranges.slice(2) });
    }
    const config = { plotGlPixelRatio: Math.min(4, Math.ceil(PNG_WIDTH / width)) };
    const text = await Plotly.toImage({ data, layout, config }, { format: "svg", width, height, imageDataOnly: true });
    const picture = new DOMParser().parseFromString(legal(text), "image/svg+xml").documentElement;
    for (const layer of picture.querySelectorAll(".scatterlayer, .glimages, .legendpoints"))
      layer.setAttribute("opacity", gd.faded?.points ?? 1);
    return picture;
  }

  // What a plot gives to `compose`. The title names the selection only if it is in the picture.
  async function pictureOf(gd) {
    const { width, height, font } = gd._fullLayout;
    const focus =
      gd.marks?.focus && tastemap.camera.inView(gd, gd.marks.focus.at) && tastemap.unescape(gd.marks.focus.name);
    const title = [gd.layout.meta?.title, focus].filter(Boolean).join(": ");
    const overlays = [...gd.querySelectorAll(".overlay")].map((layer) => layer.cloneNode(true));
    const entries = (gd.layout.meta?.key ?? []).map((entry) => ({ ...entry, name: tastemap.unescape(entry.name) }));
    const key = tastemap.key(entries, height, width, { size: 9, family: font.family }, gd.faded?.points);
    const layers = [await plotted(gd, width, height), ...overlays, ...key.parts];
    return { layers, width, height: key.bottom, family: font.family, title, caption: gd.layout.meta?.caption ?? "" };
  }

  function compose({ layers, width, height, family, title, caption }) {
    const above = tastemap.block(title, { size: width > 700 ? 22 : 14, weight: 650, family }, width);
    const below = tastemap.block(caption, { size: width > 700 ? 12 : 10, family }, width);
    const top = PAD + above.height + 8;
    const size = { width: width + 2 * PAD, height: Math.ceil(top + height + 8 + below.height + PAD) };
    return tastemap.svg(
      "svg",
      { ...size, viewBox: `0 0 ${size.width} ${size.height}`, "font-family": family },
      tastemap.svg("rect", { ...size, fill: "white" }),
      tastemap.svg("g", { transform: `translate(${PAD},${top})` }, ...layers),
      tastemap.write(above, PAD, PAD, { fill: "#1d2433" }),
      tastemap.write(below, PAD, top + height + 8, { fill: "#5f6b7c" }),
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

  async function save(holder, kind) {
    const parts = holder.picture?.() ?? (await pictureOf(holder.querySelector(".js-plotly-plot")));
    const picture = compose(parts);
    const text = legal(new XMLSerializer().serializeToString(picture));
    const file = kind === "svg" ? new Blob([text], { type: "image/svg+xml" }) : await rasterise(text, picture);
    const words = parts.title.match(/[\p{L}\p{N}]+/gu) ?? ["plot"];
    const download = `${words.join("-").toLowerCase().slice(0, 80)}.${kind}`;
    const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(file), download });
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  }

  document.addEventListener("click", async (event) => {
    const button = event.target.closest("[data-export]");
    const holder = button && document.getElementById(button.dataset.plot);
    if (!holder?.querySelector("svg") || button.ariaBusy) return;
    button.ariaBusy = "true";
    try {
      await save(holder, button.dataset.export);
    } finally {
      button.ariaBusy = null;
    }
  });
})();
