// Coding jobs in a real Chromium, with real git and the real sandbox.

import assert from "node:assert/strict";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { ONLY_WRITER, openDemo, openRoom, visit } from "./room.js";

const SECRET = "zebra-marmalade";
const HOSTILE = "<img src=x onerror=alert(1)>";

// The first word that it knows in its prompt says what it does. It waits for a file of that name in its own folder.
const WRITER = `
prompt=$(cat)
gate() { until test -e "$(dirname "$0")/$1"; do sleep 0.02; done; }
case $prompt in
  *BREAK*) echo more >> broken; echo "TITLE: Break the shop" ;;
  *MARKUP*) echo '${HOSTILE}' > '${HOSTILE}'; echo 'TITLE: ${HOSTILE} [a](http://example.test) **b**' ;;
  *RIVAL*) echo "coffee 2" >> menu.txt; echo "Adding coffee"; gate RIVAL; echo "TITLE: Sell coffee" ;;
  *PRICE*)
    sed -i "s/tea 3/tea 4/" menu.txt; echo "Thinking of ${SECRET}"; gate PRICE
    echo "Prices rose" > news.txt; echo "Still at it"; gate END; echo "TITLE: Raise the price of tea" ;;
  *) echo "$prompt" | cksum > note.txt; echo "Noted."; echo "TITLE: Keep a note" ;;
esac`;
const SORTER = `
case $(cat) in
  *POEM*) echo '{"decision": "reject", "reason": "Not about the shop."}' ;;
  *) echo '{"decision": "create_new", "title": "Menu", "reason": "New."}' ;;
esac`;

/** A room on a repository, with the members `ana` and `ben`, each on a page of their own. */
async function withTeam(t, build = "") {
  const scripts = mkdtempSync(join(tmpdir(), "room-scripts-"));
  t.after(() => rmSync(scripts, { recursive: true }));
  const put = (name, text = "") => writeFileSync(join(scripts, name), text);
  put("writer", WRITER);
  put("sorter", SORTER);
  const settings = `profile = "team"
${ONLY_WRITER}
command = ["sh", "${scripts}/writer"]
[agents.sorter]
engine = "command"
command = ["sh", "${scripts}/sorter"]
[build]
agent = "writer"
story_agent = "sorter"
read = ["${scripts}"]
${build}`;
  const files = { "room.toml": settings, "README.md": "A tea shop\n", "menu.txt": "tea 3\nbun 1\ncake 5\n" };
  const room = await openRoom(t, files, (run) => {
    run("git", "init", "-qb", "main");
    run("git", "config", "user.name", "Host");
    run("git", "config", "user.email", "host@example.test");
    run("git", "add", ".");
    run("git", "commit", "-qm", "Open the shop");
  });
  const api = (token, path, body) =>
    fetch(`${room.origin}/api/v1/${path}`, {
      method: body ? "POST" : "GET",
      headers: { authorization: `Bearer ${token}` },
      body: JSON.stringify(body),
    });
  const admit = async (name, role) => {
    const { token } = await (await api(room.token, "tokens", { name, role })).json();
    const page = await visit(t, (await (await api(token, "links", {})).json()).url);
    return Object.assign(page, { api: (path) => api(token, path) });
  };
  const [ana, ben] = [await admit("ana", "member"), await admit("ben", "member")];
  return { ...room, owner: room.page, ana, ben, admit, release: put };
}

const CHECK = `check = "if test -e broken; then echo '<b>it broke</b>'; exit 1; fi"`;

async function go(page, path) {
  await page.goto(new URL(path, page.url()).href);
  await page.waitForSelector("#connection.live");
}

async function ask(page, text) {
  await go(page, await page.getAttribute("#lists a:has-text('My jobs')", "href"));
  await say(page, text);
}

const say = (page, text) => page.fill("#text", text).then(() => page.keyboard.press("Enter"));
const reaches = (page, id, stage) => page.waitForSelector(`#job-${id} [data-stage=${stage}]`);
const press = (page, id, label) => page.click(`#job-${id}-actions >> text=${label}`);
const buttons = (page, where) => page.locator(`${where} button:visible`).allInnerTexts();
/** By the keyboard, since a click on a card that has just come is held back. */
const decide = (page, label) => page.locator("#cards").getByRole("button", { name: label }).press("Enter");

/** Collects all that a page is sent from now on. */
function overhear(page) {
  const heard = [];
  page.on("websocket", (socket) => socket.on("framereceived", ({ payload }) => heard.push(payload)));
  page.on("response", (answer) => heard.push(answer.text().catch(() => "")));
  return async () => (await Promise.all(heard)).join();
}

test("a job is followed live from its prompt to its landing, and undone", async (t) => {
  const { ana, release, run } = await withTeam(t, CHECK);
  await ana.click("text=My jobs");
  await ana.waitForSelector(".welcome >> text=Each message here is a job");
  await ask(ana, "Put the PRICE up");
  await ana.waitForSelector("#job-1-work >> text=Thinking of");
  await ana.waitForSelector("#job-1 li:has-text('menu.txt') >> text=+1 −1");
  assert.equal(await ana.innerText("#job-1 [aria-current=step]"), "agent");
  assert.equal(await ana.innerText("#job-1 .feature"), "Menu");
  assert.deepEqual(await buttons(ana, ".job"), ["Stop", "Follow up"]);
  assert(!(await ana.isVisible(".tag.private")));
  assert.doesNotMatch(await ana.innerText("#scroller"), /sorter|create_new|tokens/);

  await ana.reload();
  await ana.waitForSelector("#job-1-work >> text=Thinking of");
  assert.equal(await ana.locator(".turn").count(), 1);
  const stop = await ana.$("#job-1-actions button");
  release("PRICE");
  await ana.waitForSelector("#job-1 >> text=news.txt");
  assert(await stop.evaluate((it) => it.isConnected), "Stop was redrawn, and a press could be lost");

  release("END");
  await reaches(ana, 1, "landed");
  const commit = String(run("git", "rev-parse", "room/main")).slice(0, 7);
  assert.match(await ana.innerText("#job-1"), new RegExp(`Raise the price of tea.*Checked ${commit}`, "s"));
  await ana.waitForSelector(".told >> text=Still at it");
  assert.equal(await ana.locator(".turn").count(), 0);

  ana.once("dialog", (dialog) => dialog.dismiss());
  await press(ana, 1, "Undo");
  ana.once("dialog", (dialog) => dialog.accept());
  await press(ana, 1, "Undo");
  await reaches(ana, 2, "landed");
  assert.equal(await ana.locator(".job").count(), 2);
  assert.match(String(run("git", "show", "room/main:menu.txt")), /tea 3/);
});

test("the team sees a job's files and diff live, and never its prompt or transcript", async (t) => {
  const { owner, ana, ben, admit, release } = await withTeam(t, CHECK);
  const heard = overhear(ben);
  await go(ben, "/jobs");
  await say(ana, `/build Put the PRICE up for ${SECRET}`);
  await ana.waitForSelector(".prompt .tag.private");
  await ben.waitForSelector("#open .line:has-text('ana'):has-text('Menu'):has-text('menu.txt')");
  assert.deepEqual(await buttons(ben, "#jobs"), []);
  await go(ben, "/c/general");
  await go(ben, "/jobs/1");
  await ben.waitForSelector(".diff .added >> text=+tea 4");
  await go(owner, "/jobs/1");
  assert.match(await owner.innerText("#prompt"), new RegExp(SECRET));
  release("PRICE");
  await owner.waitForSelector(".work >> text=Still at it");
  await ben.waitForSelector(".diff .added >> text=+Prices rose");
  assert.deepEqual(await buttons(ben, "#jobs"), []);
  release("END");
  await reaches(ben, 1, "landed");
  await owner.waitForSelector(`#said >> text=Thinking of ${SECRET}`);
  await owner.waitForSelector(".turn", { state: "detached" });
  await go(ben, "/jobs");
  await ben.waitForSelector("#ended >> text=Raise the price of tea");
  await go(ben, "/c/general");
  await ben.waitForSelector(".news >> text=Job 1 of ana landed");
  assert.match(await heard(), /Prices rose/);
  assert.doesNotMatch(await heard(), new RegExp(`${SECRET}|PRICE|Still at it`));

  const [list, detail] = [await (await ben.api("jobs")).json(), await (await ben.api("jobs/1")).text()];
  assert.deepEqual(
    list.jobs.map(({ id, state, feature }) => [id, state, feature]),
    [[1, "landed", "Menu"]],
  );
  assert(detail.includes("+tea 4") && !detail.includes(SECRET));
  assert((await (await ana.api("jobs/1")).text()).includes(SECRET));
  assert.deepEqual([(await ben.api("jobs/9")).status, (await ben.api("jobs/x")).status], [404, 400]);
  const guest = await admit("gil", "guest");
  assert(!(await guest.isVisible("#lists >> text=Jobs")));
  for (const path of ["jobs", "jobs/1"]) {
    assert.equal((await guest.api(path)).status, 403);
    assert.equal((await guest.goto(new URL(`/${path}`, guest.url()).href)).status(), 403);
  }
});

test("jobs on one file say so, and the owner finds a member's conversation and stops a job", async (t) => {
  const { owner, ana, ben } = await withTeam(t);
  await ask(ana, "Put the PRICE up");
  await reaches(ana, 1, "agent");
  await ask(ben, "Beat our RIVAL");
  await ana.waitForSelector("#job-1 .caution a[href='/jobs/2']");
  assert.doesNotMatch(await owner.innerText("#lists"), /jobs-/);
  await go(owner, "/jobs");
  await owner.click("#private >> text=jobs-ben");
  await owner.waitForSelector("#job-2-work >> text=Adding coffee");
  await press(owner, 2, "Stop");
  await reaches(ben, 2, "cancelled");
  await ben.waitForSelector("#job-2 .reason >> text=owner stopped it");

  await go(ana, "/jobs/1");
  await press(ana, 1, "Stop");
  await reaches(ana, 1, "cancelled");
  await press(ana, 1, "Follow up");
  await ana.waitForSelector("#room[data-private] #connection.live");
  assert.equal(await ana.inputValue("#text"), "/follow 1 ");
  await ana.fill("#text", "/follow 7 by a little");
  await press(ana, 1, "Follow up");
  assert.equal(await ana.inputValue("#text"), "/follow 1 by a little");
  await ana.keyboard.press("Enter");
  await ana.waitForSelector("#job-3 small:has-text('Follows') >> text=job 1");
});

test("a failed job shows its check's output, and can be explained and retried", async (t) => {
  const { ana, ben } = await withTeam(t, CHECK);
  await ask(ana, "BREAK it");
  await reaches(ana, 1, "failed");
  assert.deepEqual(await buttons(ana, ".job"), ["Retry", "Follow up", "Why?"]);
  await go(ben, "/jobs/1");
  assert.match(await ben.innerText("#checks"), /<b>it broke<\/b>/);
  assert.deepEqual(await buttons(ben, "#jobs"), ["Why?"]);
  await press(ben, 1, "Why?");
  await ben.waitForSelector("#room[data-private] .told:has-text('sorter')");
  await press(ana, 1, "Retry");
  await ana.waitForSelector("#job-2 small >> text=job 1");
});

test("a member reviews another's job, whose title, paths and diff stay text on a phone", async (t) => {
  const { ana, ben } = await withTeam(t);
  await ben.setViewportSize({ width: 360, height: 700 });
  await ask(ana, "--review Some MARKUP");
  await ana.waitForSelector(".card >> text=reviewed by someone other than its author");
  assert.deepEqual(await buttons(ana, ".card"), []);
  await ben.click(".card >> text=Read the diff");
  await ben.waitForSelector("#diff .added");
  assert.deepEqual(await buttons(ben, ".card"), ["Reject", "Let it land"]);
  for (const part of [".card .text", ".caption", "ul.written", "#diff h3", "#diff .added"]) {
    assert((await ben.innerText(part)).includes(HOSTILE), part);
  }
  for (const path of ["/jobs", "/c/general", "/jobs/1"]) {
    await go(ben, path);
    assert.equal(await ben.locator("main :is(img, textarea:not(#text)), .card a[href^=http]").count(), 0);
    const isWide = (all) => all.some((it) => it.scrollWidth > it.clientWidth);
    assert(!(await ben.locator("html, #jobs, #cards, #scroller").evaluateAll(isWide)), path);
  }
  await decide(ben, "Let it land");
  await ana.waitForSelector("#job-1 .landing >> text=Unchecked");
});

test("the owner decides an appeal, a job that needs approval, and what is shipped", async (t) => {
  const { owner, ana, ben, run } = await withTeam(t, `[[build.rules]]\nrequire = "approval"`);
  await ask(ana, "Write a POEM");
  await reaches(ana, 1, "rejected");
  await go(owner, "/jobs/1");
  assert.deepEqual(await buttons(owner, "#jobs"), ["Run anyway", "Follow up"]);
  await go(owner, "/jobs");
  await press(ana, 1, "Appeal");
  await ana.waitForSelector(".card >> text=The owner decides this");
  assert.deepEqual(await buttons(ana, ".card"), []);
  await owner.waitForSelector(".card:has-text('Appeal') >> text=Write a POEM");
  assert.equal(await ben.locator(".card").count(), 0);
  await decide(owner, "Reject");
  await reaches(ana, 2, "rejected");

  await ask(ben, "Jot something down");
  await reaches(ben, 3, "approval");
  await owner.waitForSelector(".card >> text=Jot something down");
  await decide(owner, "Run it");
  await reaches(ben, 3, "landed");

  const { earlier } = await (await ben.api("jobs?limit=1")).json();
  await go(ben, `/jobs?before=${earlier}`);
  assert.deepEqual(await ben.locator(".line .number").allInnerTexts(), ["2", "1"]);

  run("git", "init", "-q", "--bare", "../remote");
  run("git", "remote", "add", "origin", "../remote");
  run("git", "push", "-q", "origin", "main");
  run("git", "commit", "-q", "--allow-empty", "-m", "Only on the host");
  owner.once("dialog", (dialog) => dialog.accept());
  await owner.click("#jobs >> text=Ship");
  await owner.waitForURL("**/c/general");
  await owner.waitForSelector(".card >> text=Only on the host");
  await decide(owner, "Ship them too");
  await owner.waitForSelector(".news >> text=Shipped");
  assert.match(String(run("git", "-C", "../remote", "log", "room/main")), /Keep a note/);
});

test("the demo has a landed job and one to review, and takes the visitor's own", async (t) => {
  const page = await openDemo(t);
  await page.click(".card >> text=Read the diff");
  await page.waitForSelector("#diff >> text=+Saturday: 9 to 13");
  await page.waitForSelector("#read >> text=hours.md");
  assert.equal(await page.locator(".card").count(), 1);
  await decide(page, "Let it land");
  await reaches(page, 2, "landed");
  await ask(page, "Anything at all");
  await reaches(page, 3, "landed");
  await go(page, "/jobs");
  await page.waitForSelector("#ended >> text=Sell oolong");
});
