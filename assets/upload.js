// Sends files to the upload route with progress. The browser streams them from disk, so their size does not matter.
(() => {
  const set = (id, props) => window.dash_clientside.set_props(id, props);
  const LOST = "The upload was cut off. Check the connection and the server, then add the files again.";
  const REFUSED = {
    401: "You are signed out. Reload the page and sign in.",
    413: "The server, or a proxy in front of it, refuses files this large. Zip them, or ask for a higher limit.",
  };
  let busy = false;
  let input; // held here, since the browser may collect one that is in no page while its dialog is open

  function request(method, path, body, onProgress) {
    const prefix = JSON.parse(document.getElementById("_dash-config").textContent).requests_pathname_prefix;
    return new Promise((resolve, reject) => {
      const call = new XMLHttpRequest(); // fetch reports no progress
      call.open(method, prefix + path);
      call.responseType = "json";
      call.upload.onprogress = onProgress;
      call.onerror = () => reject(new Error(LOST));
      call.onload = () =>
        call.status === 200 && call.response
          ? resolve(call.response)
          : reject(new Error(call.response?.error ?? REFUSED[call.status] ?? LOST));
      call.send(body);
    });
  }

  function show(name, share) {
    const percent = Math.floor(100 * share);
    set("upload-status", { children: `Uploading ${name}: ${percent}%` });
    set("upload-bar", { value: percent });
  }

  async function transfer(files, { upload: most, limit, to, replaces = null, adds = null }) {
    const total = files.reduce((sum, file) => sum + file.size, 0);
    if (total > Number(most)) {
      throw new Error(`These files are over the limit of ${limit}. Export a shorter period or fewer columns.`);
    }
    const id = to ?? (await request("POST", "uploads")).upload;
    let sent = 0;
    for (const file of files) {
      const progress = ({ loaded }) => show(file.name, (sent + loaded) / (total || 1));
      progress({ loaded: 0 });
      await request("PUT", `uploads/${id}?name=${encodeURIComponent(file.name)}`, file, progress);
      sent += file.size;
    }
    // A stored value must equal its own JSON, so nothing in it is undefined.
    set("upload", { data: { id, replaces, adds, time: Date.now() } });
  }

  async function send(files, button) {
    if (busy || !files.length) return;
    busy = true;
    set("upload-problem", { hide: true });
    set("upload-progress", { hidden: false });
    try {
      await transfer(files, { ...button.dataset });
    } catch (error) {
      set("upload-problem", { children: error.message, hide: false });
    } finally {
      busy = false;
      set("upload-progress", { hidden: true });
    }
  }

  document.addEventListener("click", (event) => {
    const button = event.target.closest("[data-upload]");
    if (!button) return;
    input = Object.assign(document.createElement("input"), { type: "file", multiple: true });
    input.onchange = () => send([...input.files], button);
    input.click();
  });

  // A drop anywhere on the view counts, since a near miss would make the browser open the file instead.
  function dropTarget(event) {
    const view = event.target.closest?.("#data-view");
    if (!view || !event.dataTransfer.types.includes("Files")) return null;
    event.preventDefault();
    return [...view.querySelectorAll(".dropzone, [data-to]")].find((button) => button.offsetParent);
  }

  document.addEventListener("dragover", dropTarget);
  document.addEventListener("drop", (event) => {
    const button = dropTarget(event);
    if (!button) return;
    if ([...event.dataTransfer.items].some((item) => item.webkitGetAsEntry()?.isDirectory)) {
      set("upload-problem", { children: "Drop the files inside the folder, or a zip of it.", hide: false });
    } else {
      send([...event.dataTransfer.files], button);
    }
  });
})();
