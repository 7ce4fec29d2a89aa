// The web app in real Chromium: one browser for a file, and a fresh profile for each test.
import { type Browser, chromium, type Page } from "playwright-core";
import { afterAll, onTestFinished } from "vitest";
import which from "which";
import { requireProgram } from "./programs";

const QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--no-first-run"];

/** Gives the function with which a test starts. That skips the test where there is no Chromium. */
export function shareBrowser() {
  let launched: Promise<Browser> | undefined;
  afterAll(async () => (await launched)?.close());
  return (context) => {
    if (!launched) requireProgram(context, ["chromium", "--version"]);
    launched ??= chromium.launch({ executablePath: which.sync("chromium"), args: QUIET });
    return launched;
  };
}

/** Opens `path` as `plan-auditor ui` would. `faults` gathers errors, CSP violations and requests to other origins. */
export async function openApp(browser: Browser, project, path = "/") {
  const { origin, token } = (await project.ok("ui --no-open --json")).json;
  const profile = await browser.newContext({ viewport: { width: 1280, height: 900 } });
  onTestFinished(() => profile.close());
  const page = await profile.newPage();
  const faults: string[] = [];
  // Chromium logs every CSP violation as an error, in frames too.
  page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  page.on("pageerror", (error) => faults.push(error.message));
  await profile.route(
    (url) => url.origin !== origin,
    (route) => {
      faults.push(`requested ${route.request().url()}`);
      return route.abort();
    },
  );
  await page.goto(`${origin}${path}?token=${token}`);
  return { page, faults, origin };
}

/** Selects the plan's rendered text from the start of `first` to the end of `last`. */
export async function selectText(page: Page, first: string, last = first) {
  await page.getByRole("article", { name: "Plan text" }).evaluate(
    (article, [first, last]) => {
      const walker = document.createTreeWalker(article, NodeFilter.SHOW_TEXT);
      const places = [];
      while (walker.nextNode()) {
        const node = walker.currentNode as Text;
        for (let offset = 0; offset < node.length; offset++) places.push({ node, offset });
      }
      const from = article.textContent.indexOf(first);
      const [start, end] = [places[from], places[article.textContent.indexOf(last, from) + last.length - 1]];
      getSelection().setBaseAndExtent(start.node, start.offset, end.node, end.offset + 1);
    },
    [first, last],
  );
}

export function button(scope, name: string) {
  return scope.getByRole("button", { name, exact: true });
}

export function region(page: Page, name: string) {
  return page.getByRole("region", { name, exact: true });
}

export function shows(scope, text: string | RegExp) {
  return scope.getByText(text).first().waitFor();
}
