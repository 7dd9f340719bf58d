// The site's own files. Every address names the release, so that no cache can answer with a file of another.

const RELEASE = document.querySelector<HTMLMetaElement>("meta[name=joinlab-release]")?.content;

export function addressOf(path: string): string {
  return `${path}?${RELEASE}`;
}

export async function textOf(path: string): Promise<string> {
  const response = await fetch(addressOf(path));
  if (!response.ok) throw new Error(`${path}: ${response.status}`);
  return response.text();
}

/** Browsers allow it only over HTTPS or on loopback, and only with storage. The page works without it. */
export function keepOffline(): void {
  const register = async (): Promise<unknown> => navigator.serviceWorker.register("offline.js");
  register().catch(() => undefined);
}
