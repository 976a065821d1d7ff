// Keeps this tab's work in the browser's database. The work is named texts, which only the server understands.
//
// Each tab writes under an id of its own. As it closes or reloads, it leaves a note in localStorage: that frees the id,
// and holds what had not reached the database yet. A tab that takes up an id without a note works on a copy, since
// the id's own tab may still be open.
const TAB = "sdm:tab", NOTE = "sdm:closed:", ERASED = "sdm:erased", WEEK = 7 * 24 * 3600 * 1000;
const kept = { id: null, entries: {}, unsaved: new Set(), summary: "", mark: "", problem: "" };
const arrival = performance.getEntriesByType("navigation")[0].type;
// A view that is embedded in another page gets no id, so it neither reads nor writes any of the visitor's work.
const isEmbedded = new URLSearchParams(location.search).getAll("embed").some((value) => value.toLowerCase() === "true");
const forgetting = (!isEmbedded && attempt(() => new BroadcastChannel("sdm:forget"))) || {};
const lastErased = () => isEmbedded || attempt(() => localStorage.getItem(ERASED)), erasedBefore = lastErased();
let database, saving;

function attempt(action) {
  try {
    return action();
  } catch {} // blocked storage throws at every touch
}

const answerTo = (request) => new Promise((resolve, reject) => {
  request.onsuccess = request.oncomplete = () => resolve(request.result);
  request.onerror = request.onabort = (event) => reject(event.target.error);
});
const allOf = (id) => IDBKeyRange.bound([id], [id, []]);
const hasWork = () => Object.keys(kept.entries).length > 1; // one entry only says where the visitor is
const listing = () => ({ id: kept.id, summary: kept.summary, mark: kept.mark, time: Date.now() }); // by which other tabs offer this one's work
const noteKeys = () => Object.keys(localStorage).filter((key) => key.startsWith(NOTE));
const rewriteAll = () => Object.keys(kept.entries).forEach((name) => kept.unsaved.add(name));

async function transact(mode, use) {
  if (!database) {
    const request = indexedDB.open("sdm-explorer", 1);
    request.onupgradeneeded = () => ["tabs", "entries"].forEach((name) => request.result.createObjectStore(name));
    database = await Promise.race([answerTo(request), new Promise((_, reject) => setTimeout(reject, 5000))]);
    database.onclose = database.onversionchange = () => (database.close(), (database = null), rewriteAll()); // the site's data was cleared
  }
  const transaction = database.transaction(["tabs", "entries"], mode);
  const requests = use(transaction.objectStore("tabs"), transaction.objectStore("entries"));
  await answerTo(transaction);
  return requests?.map((request) => request.result);
}

function useId(id) {
  kept.id = id ?? crypto.getRandomValues(new Uint32Array(3)).join("-");
  attempt(() => sessionStorage.setItem(TAB, kept.id));
}

function take(changes) {
  for (const [name, text] of Object.entries(changes)) {
    if (text === (kept.entries[name] ?? null)) continue;
    if (text === null) delete kept.entries[name];
    else kept.entries[name] = text;
    kept.unsaved.add(name);
  }
}

// Take up the work under an id. Returns its note, if it has one, and the other work that this browser holds.
async function takeUp(id = attempt(() => sessionStorage.getItem(TAB)) ?? "") {
  const note = attempt(() => JSON.parse(localStorage.getItem(NOTE + id)));
  let others = [];
  try {
    const [tabs, names, texts] = await transact("readonly", (tabs, entries) => [tabs.getAll(), entries.getAllKeys(allOf(id)), entries.getAll(allOf(id))]);
    names.forEach(([, name], index) => (kept.entries[name] = texts[index]));
    const late = attempt(() => noteKeys().flatMap((key) => JSON.parse(localStorage.getItem(key)).listing ?? [])) ?? [];
    const listed = new Map([...tabs, ...late].map((tab) => [tab.id, tab]));
    others = [...listed.values()].filter((tab) => tab.id !== id).sort((a, b) => b.time - a.time);
    for (const { id, summary, time } of others) if (!summary && time < Date.now() - WEEK) remove(id); // it held only a link
  } catch {
    kept.problem = "blocked";
  }
  take(note?.unsaved ?? {});
  if (!kept.entries.place) {
    useId();
    // An old address in the tab's history must not bring back what was erased.
    if (erasedBefore && arrival === "back_forward" && location.search) startAgain();
    return { others, erased: id === ERASED };
  }
  useId(note ? id : null);
  if (note) localStorage.removeItem(NOTE + id);
  else rewriteAll();
  return { note, others };
}

function remove(id) {
  attempt(() => localStorage.removeItem(NOTE + id));
  transact("readwrite", (tabs, entries) => [tabs.delete(id), entries.delete(allOf(id))]).catch(() => {});
}

// Write what has changed, all or nothing. What fails stays unsaved, and is tried again with the next change.
async function save() {
  while (!saving && kept.id && kept.unsaved.size && hasWork()) {
    saving = [...kept.unsaved];
    kept.unsaved.clear();
    const tab = listing(), { id } = tab, texts = saving.map((name) => kept.entries[name]);
    try {
      await transact("readwrite", (tabs, entries) => {
        saving.forEach((name, index) => (texts[index] === undefined ? entries.delete([id, name]) : entries.put(texts[index], [id, name])));
        tabs.put(tab, id);
      });
      kept.problem = "";
    } catch (error) {
      saving.forEach((name) => kept.unsaved.add(name));
      kept.problem = error?.name === "QuotaExceededError" ? "full" : "blocked";
      return;
    } finally {
      saving = null;
    }
  }
}

function leaveNote(note) {
  if (!kept.id || !(hasWork() || note.events.length)) return;
  const unsaved = Object.fromEntries([...kept.unsaved, ...(saving ?? [])].map((name) => [name, kept.entries[name] ?? null]));
  const isBehind = Object.keys(unsaved).length > 0;
  try {
    localStorage.setItem(NOTE + kept.id, JSON.stringify({ ...note, unsaved, listing: isBehind ? listing() : null }));
  } catch {
    // The database is behind. A reload must not pass that off as the latest work, so it becomes a new visit.
    if (isBehind) attempt(() => sessionStorage.removeItem(TAB));
  }
}

function startAgain() {
  kept.id = null;
  attempt(() => sessionStorage.setItem(TAB, ERASED));
  history.replaceState(null, "", location.pathname);
  location.reload();
}

async function forgetAll() {
  kept.id = null;
  forgetting.postMessage?.("");
  attempt(() => noteKeys().forEach((key) => localStorage.removeItem(key)));
  attempt(() => localStorage.setItem(ERASED, Date.now()));
  await transact("readwrite", (tabs, entries) => [tabs.clear(), entries.clear()]).catch(() => {});
  startAgain();
}

forgetting.onmessage = () => (kept.id && remove(kept.id), startAgain());
addEventListener("pageshow", (event) => event.persisted && (lastErased() === erasedBefore ? location.reload() : startAgain())); // its id may have moved on meanwhile

// The browser asks before it drops what cannot be kept: work that storage refused, or text that is not yet entered.
let typing;
addEventListener("input", ({ target }) => target.matches("textarea:not([data-enter])") && (typing = target));
addEventListener("focusout", () => typing?.closest(".st-key-patterns-text") || (typing = null)); // pasted patterns wait for their preview
addEventListener("keydown", ({ key, ctrlKey, metaKey }) => key === "Enter" && (ctrlKey || metaKey) && !typing?.closest(".st-key-patterns-text") && (typing = null));
addEventListener("beforeunload", (event) => kept.id && ((kept.problem && kept.summary) || (typing?.isConnected && typing.value)) && event.preventDefault());
