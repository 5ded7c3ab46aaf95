// Dash says nothing when the server is gone or the login has ended, so the page would just seem frozen.
(() => {
  const send = window.fetch;
  const mark = (lost) => document.body.classList.toggle("disconnected", lost);

  window.fetch = async (resource, options) => {
    if (!String(resource).includes("_dash-update-component")) return send(resource, options);
    try {
      const response = await send(resource, options);
      if (response.status === 401) location.reload();
      mark(response.status >= 502);
      return response;
    } catch (error) {
      mark(error.name !== "AbortError");
      throw error;
    }
  };
})();
