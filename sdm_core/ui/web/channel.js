// The one channel to the server, and the keeper of this tab's work.
//
// Components raise "sdm-send". Events go out in order, one message at a time, and stay queued until the server
// confirms them, so none is lost or applied twice. The server mounts this twice: the inbox, first in a run, carries
// the messages; the outbox, last, carries the confirmation and the work to store.
const PREFIX = "sdm:";
const state = (window.sdm = { queue: [], runs: 0 });
let transmit, session, retry, addressTimer, first = 0, sent = 0, saved = 0;

function flush() {
  if (!transmit || !session || !state.queue.length) return;
  sent = state.queue.length;
  transmit({ session, first, saved, events: state.queue.map(({ name, value }) => [name, value]) });
  clearTimeout(retry);
  retry = setTimeout(flush, 5000);
}

document.addEventListener("sdm-send", ({ detail }) => {
  if (detail.replace && state.queue.length > sent && state.queue.at(-1).name === detail.name) state.queue.pop();
  state.queue.push(detail);
  if (!sent) flush();
});

// A new session, after a refresh or a restart, knows nothing: hand it what this tab has stored.
function meet(token) {
  [session, first, sent, saved] = [token, 0, 0, 0];
  const { address, ...entries } = Object.fromEntries(
    Object.entries({ ...sessionStorage }).flatMap(([key, text]) => (key.startsWith(PREFIX) ? [[key.slice(PREFIX.length), text]] : [])),
  );
  state.queue = state.queue.filter(({ name }) => name !== "restore");
  if (Object.keys(entries).length) state.queue.unshift({ name: "restore", value: { entries, newLink: location.search !== address } });
}

function store({ entries, version, page, query }) {
  try {
    for (const [key, text] of Object.entries(entries)) sessionStorage.setItem(PREFIX + key, text);
    saved = version;
  } catch {
    if (saved !== version) state.queue.push({ name: "storage full" });
    saved = version;
  }
  clearTimeout(addressTimer);
  const path = location.pathname;
  addressTimer = setTimeout(() => {
    if (location.pathname !== path || (page && !path.endsWith(page))) return;
    history.replaceState(history.state, "", path + (query ? `?${query}` : ""));
    sessionStorage.setItem(`${PREFIX}address`, location.search);
  }, 200);
}

export default function ({ data, setStateValue }) {
  if (!data) {
    transmit = (message) => setStateValue("message", message);
  } else {
    if (data.session !== session) meet(data.session);
    const confirmed = state.queue.splice(0, data.applied - first).length;
    [first, sent] = [first + confirmed, sent - confirmed];
    if (!sent) clearTimeout(retry);
    if (state.queue[0]?.name !== "restore") store(data);
    state.runs += 1;
    if (!state.queue.length) document.dispatchEvent(new Event("sdm-idle"));
  }
  if (!sent) flush();
}
