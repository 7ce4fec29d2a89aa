import { expect, test } from "vitest";
import { button, openApp, region, shareBrowser, shows } from "../support/browser";
import { addCheckout } from "../support/checkout";
import { ANSWER_CHECK, createProject, PLAN, planOf } from "../support/fixtures";
import { hookedAgent, sealForHooks } from "../support/hooked";
import { BUNDLE, bundle, SEARCH } from "../support/reviewing";

const launch = shareBrowser();

test("the main checkout's app follows a worktree, acts on its files, and restores it once it is gone", async (context) => {
  const browser = await launch(context);
  const project = await createProject({ [PLAN]: planOf(ANSWER_CHECK), "answer.txt": "42" });
  project.commitAll();
  await (await sealForHooks(project)).call("audit", {});
  const topic = addCheckout(project, "topic");
  await (await sealForHooks(topic)).call("audit", {});
  project.write({ "notes.md": "here\n" });
  const { page, faults } = await openApp(browser, project);
  await shows(page, "Nothing needs you");

  const agent = hookedAgent(topic, "a");
  await agent.prompt("Break it");
  await agent.write("answer.txt", "0");
  topic.write({ "notes.md": "there\n", ...bundle() });
  await agent.stop();
  await topic.client({ agent: "worker" }).call("plan.submit", { ...SEARCH, bundle: BUNDLE });
  await shows(region(page, "Trouble in other worktrees"), "Sent back: claude-a");
  await shows(region(page, "Verdict of this checkout"), /PASS|UNKNOWN/);
  await shows(region(page, "Who holds which files"), "in topic (topic)");
  await shows(region(page, "Worktrees"), "Would conflict");
  await region(page, "Plans to decide").getByRole("link").click();
  await shows(page.getByRole("article", { name: "Plan text" }), "Find the");

  await page.getByRole("link", { name: "Activity" }).click();
  await button(page, "Break it").click();
  await region(page, "Changes to answer.txt").waitFor();
  await button(page, "Undo…").click();
  await button(page.getByRole("dialog"), "Undo").click();
  await shows(page, "You undid changes");
  expect(topic.read("answer.txt")).toBe("42");

  project.git("worktree", "remove", "--force", topic.root);
  project.git("clean", "-qf", "notes.md");
  const left = region(page, "Timeline").getByRole("listitem").filter({ hasText: "went with its worktree" });
  await button(left, "Restore…").click();
  await button(page.getByRole("dialog"), "Restore").click();
  await shows(page, "You put lost work back");
  expect([project.read("notes.md"), faults]).toEqual(["there\n", []]);
});
