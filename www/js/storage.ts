// The browser's small store. It may be disabled or full. What it refuses is kept in this tab's history entry instead.

/** `null` stands for a key that was removed. */
export type Refused = Record<string, string | null>;

const refused = new Map(Object.entries((history.state as { refused?: Refused } | null)?.refused ?? {}));
let onRefused = (): void => {};

function attempt<T>(use: (storage: Storage) => T): T | undefined {
  try {
    // Firefox gives null where storage is switched off.
    return localStorage ? use(localStorage) : undefined;
  } catch (error) {
    if (!(error instanceof DOMException)) throw error;
  }
}

export function read(key: string): string | undefined {
  return (refused.has(key) ? refused.get(key) : attempt((storage) => storage.getItem(key))) ?? undefined;
}

export function keys(prefix: string): string[] {
  const all = new Set([...(attempt((storage) => Object.keys(storage)) ?? []), ...refused.keys()]);
  return [...all].filter((key) => key.startsWith(prefix) && read(key) !== undefined).sort();
}

/** `undefined` forgets the key. */
export function write(key: string, value: string | undefined): void {
  const isStored = attempt((storage) => {
    if (value === undefined) storage.removeItem(key);
    else storage.setItem(key, value);
    return true;
  });
  if (isStored && !refused.has(key)) return;
  if (isStored) refused.delete(key);
  else refused.set(key, value ?? null);
  onRefused();
}

/** Calls back whenever that changes which the store has refused. Returns a way to read it. */
export function watchRefused(changed: () => void): () => Refused {
  onRefused = changed;
  return () => Object.fromEntries(refused);
}
