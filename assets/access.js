// Keeps the token that opens the data, and adds it to every call. Unlike a cookie, it reaches no other port of the host.
(() => {
  const HEADER = "X-Tastemap-Token";
  const place = `tastemap-token ${location.pathname}`;

  const given = /^#token=([0-9a-f]{64})$/.exec(location.hash);
  if (given) {
    localStorage.setItem(place, given[1]);
    history.replaceState(null, "", location.pathname + location.search);
  }
  const token = () => localStorage.getItem(place) ?? "none";
  const isOurs = (address) => /^https?:/.test(address.protocol) && address.origin === location.origin;

  const plainFetch = window.fetch;
  window.fetch = async (resource, options = {}) => {
    if (!isOurs(new URL(resource.url ?? resource, location.href))) return plainFetch(resource, options);
    const headers = new Headers(options.headers);
    headers.set(HEADER, token());
    const response = await plainFetch(resource, { ...options, headers });
    if (response.status === 401) location.reload(); // which leads to signing in, or says where the key is
    return response;
  };

  const plainOpen = XMLHttpRequest.prototype.open;
  XMLHttpRequest.prototype.open = function (method, address, ...rest) {
    plainOpen.call(this, method, address, ...rest);
    if (isOurs(new URL(address, location.href))) this.setRequestHeader(HEADER, token());
  };
})();
