// The one channel to the server. It follows storage.js, in one module.
//
// Components raise "sdm-send". Events go out in order, one message at a time, and stay queued until the server
// confirms them, so none is lost or applied twice. The server mounts this twice: the inbox, first in a run, carries
// the messages; the outbox, last, carries the confirmation and the work to store.
const LONGEST_ADDRESS = 2000, LARGE = 100_000, DOUBLE_CLICK = 600;
const state = (window.sdm = { queue: [], runs: 0 });
const LIVE = new URL("sdm-live", performance.getEntriesByType("navigation")[0].name); // beside the page, under any sub-path
const continued = location.hash.match(/^#continue=([\d-]+)$/)?.[1];
const lessonLink = performance.getEntriesByType("navigation")[0].name.match(/\?(.*&)?lesson(\.z)?=[^#]*/)?.[0] ?? ""; // it is opened again on work that is continued
let transmit, session, retry, addressTimer, isNewLink, toldProblem, erased, last, others = [], first = 0, sent = 0, saved = 0, lastRun = 0;

const ready = (isEmbedded ? Promise.resolve({ others: [] }) : takeUp(continued)).then((found) => {
  // After a reload or Back, the address is only an older picture of the work.
  isNewLink = continued ? Boolean(lessonLink) : arrival === "navigate" && location.search !== found.note?.address;
  if (continued || !isNewLink) state.queue.unshift(...(found.note?.events ?? []));
  const when = (time) => new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  const distinct = found.others.filter(({ summary, mark }, index, all) => summary && all.findIndex((other) => other.summary && other.mark === mark) === index);
  erased = found.erased;
  others = distinct.map(({ id, summary, time }) => ({ id, summary, when: when(time) }));
});

function flush(isRetry) {
  if (!transmit || !session || !state.queue.length) return;
  sent = state.queue[0].name === "restore" ? 1 : state.queue.length; // other events need the restored page to be drawn
  const events = state.queue.slice(0, sent), message = { session, first, saved, events: events.map(({ name, value, gesture }) => [name, value, gesture]) };
  if (!isRetry && events.every(({ live }) => live)) post(message);
  else transmit(message);
  clearTimeout(retry);
  retry = setTimeout(flush, 5000, true);
}

// Sliders' moves go to live.py, which sends back only the parts that changed. If it cannot, they go through Streamlit.
async function post(message) {
  const answer = await fetch(LIVE, { method: "POST", body: JSON.stringify(message) }).then((response) => response.json()).catch(() => null);
  if (message.session !== session) return;
  if (!answer) return message.first === first && flush(true);
  for (const data of answer.parts) {
    const part = ((window.sdmParts ??= {})[data.part.key] ??= {});
    if (part.data?.part.session === session && part.data.part.stamp > data.part.stamp) continue;
    part.data = data;
    part.draw?.();
  }
  receive(answer.outbox);
  if (!sent) flush();
}

function send(event) {
  if (event.gesture && state.queue.length > sent && state.queue.at(-1).gesture === event.gesture) state.queue.pop();
  state.queue.push(event);
  if (!sent) flush();
}

document.addEventListener("sdm-send", ({ detail, timeStamp }) => {
  const isRepeat = last?.name === detail.name && (timeStamp - last.timeStamp < DOUBLE_CLICK || state.queue.some(({ once }) => once));
  last = { name: detail.name, timeStamp };
  if (detail.name === "continue") {
    history.replaceState(null, "", `${location.pathname}${lessonLink}#continue=${detail.value}`);
    location.reload();
  } else if (!(detail.once && isRepeat)) send(detail);
});

addEventListener("pagehide", () => leaveNote({ address: location.search, events: state.queue.filter(({ own }) => !own) }));

// What the channel says for itself is marked "own", and is not kept over a reload.
function tellOfStorage() {
  toldProblem = kept.problem;
  return { name: "storage", value: { problem: kept.problem, others, erased: Boolean(erased) && !state.runs }, own: true };
}

// A new session, after a reload or a restart of the server, knows nothing: hand it this tab's work.
function meet(token) {
  [session, first, sent, saved, lastRun, toldProblem] = [token, 0, 0, 0, 0, ""];
  state.queue = state.queue.filter(({ own }) => !own);
  if (kept.problem || others.length || erased) state.queue.unshift(tellOfStorage());
  if (kept.entries.place) state.queue.unshift({ name: "restore", value: { entries: kept.entries, isNewLink, continued: Boolean(continued) && !state.runs }, own: true });
  isNewLink = false;
}

// Another view or step of the same page is a new entry in the browser's history. Streamlit makes those for other pages.
function showAddress({ page, place, query }) {
  clearTimeout(addressTimer);
  if (state.queue.some(({ name }) => name === "back")) return;
  const path = location.pathname, fits = query && `${location.origin}${path}?${query}`.length < LONGEST_ADDRESS;
  const show = (how) => kept.id && location.pathname === path && path.endsWith(page) && history[how]({ page, place }, "", fits ? `${path}?${query}` : path);
  if (history.state?.place === place) addressTimer = setTimeout(show, 200, "replaceState");
  else show(history.state?.page === page ? "pushState" : "replaceState");
}

// Before Streamlit changes page, it clears the query in an entry of its own, where Back would stop for nothing.
const push = history.pushState.bind(history);
history.pushState = (entry, title, url) => (entry?.place || url !== location.pathname) && push(entry, title, url);

addEventListener("popstate", (event) => {
  clearTimeout(addressTimer);
  if (event.state?.place) send({ name: "back", value: event.state.place });
});

function receive(data) {
  if (data.session !== session) meet(data.session);
  if (data.run <= lastRun) return; // an answer that came the other way has overtaken it
  lastRun = data.run;
  const confirmed = state.queue.splice(0, data.applied - first);
  [first, sent] = [first + confirmed.length, sent - confirmed.length];
  if (!sent) clearTimeout(retry);
  if (data.forget) return forgetAll();
  if (state.queue[0]?.name !== "restore") {
    const restored = confirmed[0]?.name === "restore";
    if (restored && data.unreadable) useId(), (kept.entries = {}), kept.unsaved.clear(); // leave it stored as it is
    take(data.entries);
    [saved, kept.summary, kept.mark] = [data.version, data.summary, data.mark];
    save().then(() => kept.problem !== toldProblem && send(tellOfStorage()));
    showAddress(data);
    // Streamlit repeats the last message with every rerun, and the server its entries, until there is a newer one.
    const moved = Object.values(restored ? kept.entries : data.entries).reduce((sum, text) => sum + (text?.length ?? 0), 0);
    if (moved > LARGE && !state.queue.length) state.queue.push({ name: "stored", own: true });
  }
  state.runs += 1;
  if (!state.queue.length) document.dispatchEvent(new Event("sdm-idle"));
}

export default function ({ data, setStateValue }) {
  if (!data) transmit = (message) => setStateValue("message", message);
  ready.then(() => {
    if (data) receive(data);
    if (!sent) flush();
  });
}
