// What the course needs of the browser. src/page/learn/host.rs declares these functions.

import { flush } from "./address";
import { textOf } from "./site";

const PARAMETERS = ["learn", "agenda", "lesson", "page", "at", "show", "present", "embed"] as const;
type Route = Partial<Record<(typeof PARAMETERS)[number] | "link", string>>;

export function route(): Route {
  const query = new URLSearchParams(location.search);
  const link = /^#lesson\d/.test(location.hash) ? location.hash.slice(1) : undefined;
  return { ...Object.fromEntries(PARAMETERS.map((name) => [name, query.get(name) ?? undefined])), link };
}

/** Parameters that are not the course's stay as they are. */
export function href(to: Route): string {
  const url = new URL(location.href);
  for (const name of PARAMETERS) {
    url.searchParams.delete(name);
    if (to[name] !== undefined) url.searchParams.set(name, to[name]);
  }
  return Object.assign(url, { search: url.search.replace(/=(?=&|$)/g, ""), hash: to.link ?? "" }).href;
}

/** The fragment of a new place is written once the worker has opened its scenario. */
export function go(to: Route, isNew: boolean): void {
  // The entry that is being left must have the last of its own work, for the way back.
  flush();
  if (isNew) history.pushState(null, "", href(to));
  else history.replaceState(history.state, "", href({ ...to, link: location.hash.slice(1) }));
  setTimeout(() => {
    document.querySelector(".lesson-body")?.scrollTo(0, 0);
    if (to.at === undefined) document.querySelector(".course-page")?.scrollTo(0, 0);
    document.querySelector(".claim.sought, .fork:last-child")?.scrollIntoView({ block: "nearest" });
  });
}

/** Gives nothing if it cannot be had. */
export function fetchCourse(done: (course: unknown) => void): void {
  textOf("course.json")
    .then((text): unknown => JSON.parse(text))
    .then(done, () => done(undefined));
}

const [STAGE, INSPECTOR] = [".stage", ".panel:has(> .inspector)"];

/** The parts of the screen that docs/lessons.md lists: the panel of each and, if it is only a piece of that, the piece. */
function locate(part: string): [string, string?] | undefined {
  const [kind = "", id = ""] = part.split(":");
  const named = (attribute: string): string => (id ? `[${attribute}="${CSS.escape(id)}"]` : `[${attribute}]`);
  if (["timeline", "clocks", "dataflow", "cluster"].includes(kind)) return [STAGE];
  if (["why", "state", "changelog", "result", "cache", "side-output"].includes(kind)) return [INSPECTOR];
  const others: Record<string, [string, string?]> = {
    sql: [".sql"],
    join: [".sql", ".remarks"],
    transport: [".transport"],
    diagnosis: [".transport", ".diagnosis"],
    figure: [".transport", `.figures > :has(> ${named("data-metric")})`],
    chart: [".panel:has(> .charts)", named("data-chart")],
    slider: [".sliders", named("data-slider")],
    tune: [".workspace"],
    compare: [".workspace"],
  };
  return others[kind];
}

// A rule, unlike a class, finds the part however often it is drawn again. learn.css sets and reads its variables.
const spotlight = new CSSStyleSheet();
document.adoptedStyleSheets = [...document.adoptedStyleSheets, spotlight];
let pointed: string | undefined;

export function point(part: string): void {
  const [panel, piece] = locate(part) ?? [];
  pointed = piece ?? panel;
  const rules = `
    .app ${pointed} { outline: 3px solid var(--spotlight); outline-offset: var(--ring, -1px); border-radius: var(--radius); }
    .app .charts > :is(${pointed}) { --other-chart: flex; }
    @media (width < 1100px) { .app ${panel} { order: -1 !important; } }`;
  spotlight.replaceSync(panel ? rules : "");
}

/** Unfolds and scrolls the part's own panel. Scrolling the page would take the lesson's text out of sight. */
export function bringIntoSight(): void {
  setTimeout(() => {
    const part = pointed ? document.querySelector(pointed) : null;
    part?.closest("details")?.setAttribute("open", "");
    const panel = part?.closest(".charts, .sliders");
    if (!part || !panel) return;
    const [inner, outer] = [part.getBoundingClientRect(), panel.getBoundingClientRect()];
    if (inner.top < outer.top || inner.bottom > outer.bottom) panel.scrollTop += inner.top - outer.top - 8;
  });
}

function lessonKey(event: KeyboardEvent): string | undefined {
  const target = event.composedPath()[0] as HTMLElement;
  const presenting = document.querySelector(".app.presenting");
  if (event.altKey || event.ctrlKey || event.metaKey || event.shiftKey) return undefined;
  if (document.querySelector("dialog:modal") || !(presenting ?? document.querySelector(".lesson"))) return undefined;
  // A clicker sends these, and has to work wherever the focus is.
  if (presenting && event.key.startsWith("Page")) return event.key === "PageDown" ? "next" : "back";
  const usesKeys = target.isContentEditable || target.matches("input, select, textarea, [role=tab], .picture");
  if (usesKeys || !(presenting ?? target.matches("body, .lesson *"))) return undefined;
  if (/^[1-9]$/.test(event.key)) return String(Number(event.key) - 1);
  return { ArrowRight: "next", ArrowLeft: "back", ...(presenting && { n: "notes", Escape: "stop" }) }[event.key];
}

export function onLessonKey(pressed: (name: string) => void): void {
  const listener = (event: KeyboardEvent): void => {
    const name = lessonKey(event);
    if (name === undefined) return;
    event.preventDefault();
    event.stopPropagation();
    pressed(name);
  };
  addEventListener("keydown", listener, true);
}

// Paper cannot unfold the speaker's notes.
addEventListener("beforeprint", () => document.querySelectorAll(".speaker").forEach((it) => it.setAttribute("open", "")));
