// Saves any plot as SVG or as a large PNG: a map as a slide, and any other as it is viewed, with its title and caption.
(() => {
  const tastemap = (window.tastemap ??= {});
  const PNG_WIDTH = 3200;
  const PAD = 16;

  const legal = (xml) => xml.replace(/\p{Cc}/gu, " "); // a name may hold control characters, and XML may not

  // What a Plotly chart gives to `compose`.
  async function partsOf(gd) {
    const { width, height, font } = gd._fullLayout;
    const figure = { data: gd.data, layout: structuredClone(gd.layout) };
    const text = await Plotly.toImage(figure, { format: "svg", width, height, imageDataOnly: true });
    const plotted = new DOMParser().parseFromString(legal(text), "image/svg+xml").documentElement;
    const overlays = [...gd.querySelectorAll(".overlay")].map((layer) => layer.cloneNode(true));
    const { title = "", caption = "" } = gd.layout.meta ?? {};
    return { layers: [plotted, ...overlays], width, height, family: font.family, title, caption };
  }

  // The picture and its title. While the graph is enlarged over the map, the map's buttons save the graph.
  async function pictureOf(holder) {
    const covered = holder.id === "map" && !document.getElementById("enlarged").hidden;
    const graph = covered ? document.getElementById("graph") : holder;
    const gd = holder.querySelector(".js-plotly-plot");
    if (!graph.parts && gd.layout.meta?.headline) return tastemap.slide(gd);
    const parts = graph.parts?.() ?? (await partsOf(gd));
    return { picture: compose(parts), title: parts.title };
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
    const { picture, title } = await pictureOf(holder);
    const text = legal(new XMLSerializer().serializeToString(picture));
    const file = kind === "svg" ? new Blob([text], { type: "image/svg+xml" }) : await rasterise(text, picture);
    const words = title.match(/[\p{L}\p{N}]+/gu) ?? ["plot"];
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
