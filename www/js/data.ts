// The user's own files: taking them from an event, decoding them, and keeping them across a reload.

/** `protocol::import::Picked`. */
interface Picked {
  name: string;
  bytes: number;
  encoding: string;
  text: string | undefined;
  again: boolean;
}

/** The file that was dropped or picked. */
export function fileOf(event: Event): File | undefined {
  event.preventDefault();
  if (event instanceof DragEvent) return event.dataTransfer?.files[0];
  const input = event.target as HTMLInputElement;
  const file = input.files?.[0];
  // Or picking the same file after correcting it would do nothing.
  input.value = "";
  return file;
}

export function readData(file: File, encoding: string, again: boolean, maxBytes: number, done: (file: Picked) => void): void {
  const decode = async (): Promise<string | undefined> =>
    file.size > maxBytes ? undefined : new TextDecoder(encoding, { fatal: true }).decode(await file.arrayBuffer());
  void decode()
    .catch(() => undefined)
    .then((text) => done({ name: file.name, bytes: file.size, encoding, text, again }));
}

export function showModal(dialog: HTMLDialogElement): void {
  // A file that misses its table would otherwise replace the page.
  dialog.ondragover = dialog.ondrop = (event) => event.preventDefault();
  dialog.showModal();
}

export function closeModal(dialog: HTMLDialogElement): void {
  dialog.close();
}

/** Files are too large for the history entry, which holds only their key. Each use of the store drops those unused for a week. */
const [STORE, AGES] = ["files", "ages"];
const WEEK = 7 * 24 * 3600 * 1000;

async function transact<T>(work: (files: IDBObjectStore, ages: IDBObjectStore) => IDBRequest<T>): Promise<T> {
  const database = await new Promise<IDBDatabase>((resolve, reject) => {
    const opening = indexedDB.open("joinlab", 1);
    opening.onupgradeneeded = () => [STORE, AGES].forEach((name) => opening.result.createObjectStore(name));
    opening.onsuccess = () => resolve(opening.result);
    opening.onerror = () => reject(new Error(opening.error?.message));
  });
  return new Promise<T>((resolve, reject) => {
    const transaction = database.transaction([STORE, AGES], "readwrite");
    const [files, ages] = [transaction.objectStore(STORE), transaction.objectStore(AGES)];
    const request = work(files, ages);
    const each = ages.openCursor();
    each.onsuccess = () => {
      const cursor = each.result;
      if (cursor && Date.now() - (cursor.value as number) > WEEK) [files, ages].forEach((store) => store.delete(cursor.key));
      cursor?.continue();
    };
    transaction.oncomplete = () => resolve(request.result);
    transaction.onabort = () => reject(new Error(transaction.error?.message));
  }).finally(() => database.close());
}

export function storeData(key: string, data: string, failed: () => void): void {
  transact((files, ages) => (ages.put(Date.now(), key), files.put(data, key))).catch(failed);
}

/** Gives each key that is still stored, with its data. */
export function loadData(keys: string[], done: (found: [string, string][]) => void): void {
  // All the keys are marked as used first, or loading one could drop the others for their age.
  const load = async (key: string): Promise<[string, string][]> => {
    const data = await transact((files, ages) => {
      for (const used of keys) ages.put(Date.now(), used);
      return files.get(key) as IDBRequest<string | undefined>;
    }).catch(() => undefined);
    return data === undefined ? [] : [[key, data]];
  };
  void Promise.all(keys.map(load)).then((found) => done(found.flat()));
}
