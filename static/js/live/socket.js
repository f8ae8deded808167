/* A WebSocket that connects again after any break. See dashboard/live/. */
const SILENCE_MS = 45_000; // The server speaks every 15 s even when it has no news.
const REFUSED = 4404;
const BUSY = 1013;
const BUSY_MS = 60_000;

/** `hear` is given each message's data. `trouble` is given "lost", "busy" or "refused". */
export function openSocket(address, hear, trouble, { always = false, protocols = [] } = {}) {
  const life = new AbortController();
  let socket, timer;
  let failures = 0;

  function hangUp() {
    clearTimeout(timer);
    if (!socket) return;
    socket.onclose = socket.onmessage = null;
    socket.close();
    socket = null;
  }

  function lost(event) {
    hangUp();
    if (event?.code === REFUSED) return trouble("refused");
    const busy = event?.code === BUSY;
    trouble(busy ? "busy" : "lost");
    const wait = busy ? BUSY_MS : Math.min(500 * 2 ** failures++, 8000);
    // The random share keeps a whole audience from returning in the same instant.
    timer = setTimeout(connect, wait * (0.5 + Math.random() / 2));
  }

  function connect() {
    hangUp();
    // A hidden tab costs the server nothing, and is sent everything again when it returns.
    if (document.hidden && !always) return;
    socket = new WebSocket(location.origin.replace(/^http/, "ws") + address, protocols);
    timer = setTimeout(lost, SILENCE_MS);
    socket.onclose = lost;
    socket.onmessage = ({ data }) => {
      failures = 0;
      clearTimeout(timer);
      timer = setTimeout(lost, SILENCE_MS);
      hear(data);
    };
  }

  if (!always) document.addEventListener("visibilitychange", connect, { signal: life.signal });
  addEventListener("online", connect, { signal: life.signal });
  addEventListener("offline", lost, { signal: life.signal });
  connect();

  return {
    isOpen: () => Boolean(socket),
    /** Returns whether it could be sent. */
    send(message) {
      const isOpen = socket?.readyState === WebSocket.OPEN;
      if (isOpen) socket.send(JSON.stringify(message));
      return isOpen;
    },
    close() {
      life.abort();
      hangUp();
    },
  };
}
