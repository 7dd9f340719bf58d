// The address bar holds the link, and its history entry holds the work itself. That survives a reload, belongs to
// one tab, and needs no storage.

import { type Refused, watchRefused } from "./storage";

interface Entry {
  version: 1;
  fragment: string;
  kept: unknown;
  refused?: Refused;
}

/** Safari allows 100 writes in 30 seconds. A burst goes through at once, and the rest at this pace. */
const PACE = 400;
const BURST = 20;

let unwritten: Entry | undefined;
let busyUntil = 0;
let timer: number | undefined;
let notKept: (() => void) | undefined;

const refused = watchRefused(() => {
  const entry = history.state as Entry | null;
  if (entry?.fragment === location.hash.slice(1)) unwritten ??= entry;
  write();
});

export function address(fragment: string): string {
  return Object.assign(new URL(location.href), { hash: fragment }).href;
}

function replace(entry: Entry | null, fragment: string): boolean {
  try {
    history.replaceState(entry, "", address(fragment));
    return true;
  } catch {
    return false;
  }
}

function write(): void {
  clearTimeout(timer);
  const wait = busyUntil - BURST * PACE - performance.now();
  if (wait > 0) timer = window.setTimeout(write, wait);
  else flush();
}

/** Writes at once what is waiting for its turn. That cannot wait when the page or its entry is about to be left. */
export function flush(): void {
  if (!unwritten) return;
  busyUntil = Math.max(busyUntil, performance.now()) + PACE;
  const entry = { ...unwritten, refused: refused() };
  unwritten = undefined;
  if (replace(entry, entry.fragment)) return;
  // Browsers limit the size of an entry. Without one, a reload has only what the link holds.
  replace(null, entry.fragment);
  notKept?.();
  notKept = undefined;
}

/** Calls back once, when the browser first refuses to keep the work. */
export function onNotKept(callback: () => void): void {
  notKept = callback;
}

export function keep(fragment: string, kept: unknown): void {
  unwritten = { version: 1, fragment, kept };
  write();
}

/** Calls back now, and whenever the user goes to another link in this tab. */
export function onArrival(arrived: (fragment: string, kept: unknown) => void): void {
  const arrive = (): void => {
    unwritten = undefined;
    const [entry, fragment] = [history.state as Entry | null, location.hash.slice(1)];
    arrived(fragment, entry?.version === 1 && entry.fragment === fragment ? entry.kept : undefined);
  };
  // Unlike hashchange, this also fires between entries that differ in their query.
  addEventListener("popstate", arrive);
  addEventListener("beforeunload", () => {
    // A reload has already taken the address, and would not know the work as its own under a newer fragment.
    if (unwritten) unwritten.fragment = location.hash.slice(1);
    flush();
  });
  // A phone may discard a hidden tab, and fires no beforeunload.
  document.addEventListener("visibilitychange", flush);
  arrive();
}
