// Dash says nothing when a request is lost or refused, and never asks again, so the page would just seem frozen.
(() => {
  const send = window.fetch;
  const RETRY_AFTER = 1000; // milliseconds
  const UNSURE = "Tastemap did not answer, so that may not have been done. Check, and try again.";
  const REFUSED = "Tastemap could not do that. Reload the page and try again.";

  const mark = (lost) => document.body.classList.toggle("disconnected", lost);

  function notify(message) {
    const notice = { action: "show", id: message, message, color: "red", autoClose: 12000 };
    window.dash_clientside.set_props("notices", { sendNotifications: [notice] });
  }

  // The whole answer, or null if none came from Tastemap itself.
  async function attempt(resource, options) {
    try {
      const response = await send(resource, options);
      await response.clone().blob();
      return response.status >= 502 ? null : response;
    } catch {
      return null;
    }
  }

  const isPress = ({ body }) => JSON.parse(body).changedPropIds.some((id) => /\.n_(clicks|submit)$/.test(id));

  // A question waits for the server to return. A press is never repeated: it may have been carried out already.
  async function ask(resource, options) {
    for (;;) {
      const response = await attempt(resource, options);
      mark(!response);
      if (response) return response;
      if (isPress(options)) {
        notify(UNSURE);
        return new Response(null, { status: 204 }); // no change, which also ends the button's spinner
      }
      await new Promise((resolve) => setTimeout(resolve, RETRY_AFTER));
    }
  }

  window.fetch = async (resource, options) => {
    if (!String(resource).includes("_dash-update-component")) return send(resource, options);
    const response = await ask(resource, options);
    if (!response.ok && response.status !== 401) {
      const reason = await response.clone().json().catch(() => ({}));
      notify(reason.error ?? REFUSED);
    }
    return response;
  };
})();
