// The Room screen in a real Chromium, against the real `room` program. Run by scripts/test-programs.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { test } from "node:test";
import { ONLY_WRITER, openRoom, visit } from "./room.js";

// The agent prints the file `first`, and the file `rest` once a test has written it.
const SETTINGS = `
${ONLY_WRITER}
command = ["sh", "-c", "cat first; until test -e rest; do sleep 0.02; done; cat rest"]
`;

const signedIn = (t, first = "") => openRoom(t, { "room.toml": SETTINGS, first });

test("a person signs in, completes a name, sends, and sees the reply stream in", async (t) => {
  const { page, write, messages } = await signedIn(t, "It starts **boldly**, ");
  await page.keyboard.type("hello @wr");
  await page.waitForSelector("#completions >> text=@writer");
  await page.keyboard.press("Enter");
  await page.keyboard.press("Enter");

  await page.waitForSelector("#turns strong:text('boldly')");
  await page.waitForSelector("#lists .state.working");
  assert.deepEqual(await messages(), ["hello @writer"]);
  await page.reload();
  await page.waitForSelector("#turns strong:text('boldly')");

  write("rest", "and ends.");
  await page.waitForSelector("#log >> text=and ends.");
  assert.deepEqual(await messages(), ["hello @writer", "It starts boldly, and ends."]);
  assert.equal(await page.locator(".turn").count(), 0);
});

test("Stop ends a reply", async (t) => {
  const { page, send } = await signedIn(t, "Going on and on");
  await send("@writer go");
  await page.click("#turns button:text('Stop')");
  await page.waitForSelector("#log >> text=writer was stopped");
  assert.equal(await page.locator(".turn").count(), 0);
});

test("after a restart the page is signed in, with nothing missed or doubled", async (t) => {
  const { page, send, kill, restart, room, messages } = await signedIn(t);
  await send("before");
  await page.waitForSelector("#log >> text=before");
  await kill();
  await page.waitForSelector("#connection.lost");
  await send("typed meanwhile");
  await page.context().setOffline(true);
  await restart();
  room("send", "from the terminal");
  await page.context().setOffline(false);

  await page.waitForSelector("#log >> text=typed meanwhile");
  assert.deepEqual(await messages(), ["before", "from the terminal", "typed meanwhile"]);
});

test("an agent's markup makes no request and runs no script, even with the page's policy off", async (t) => {
  const requests = [];
  const other = createServer((request, response) => response.end(String(requests.push(request.url))));
  await once(other.listen(0, "127.0.0.1"), "listening");
  t.after(() => other.close());
  const url = `http://127.0.0.1:${other.address().port}/?q=secret`;
  const markup = `![](${url})\n\n<img src="${url}" onerror="window.ran = true">\n\n[x](javascript:window.ran=true)\n\n`;

  const { page, send, write } = await signedIn(t, markup);
  await (await page.context().newCDPSession(page)).send("Page.setBypassCSP", { enabled: true });
  await page.reload();
  await send("@writer go");
  await page.waitForSelector("#turns >> text=onerror");
  write("rest", "The end.");
  await page.click("#log a:text-is('x')");
  assert.equal(await page.locator("#scroller :is(img, script, iframe)").count(), 0);
  assert.deepEqual([requests, await page.evaluate(() => window.ran)], [[], undefined]);
});

test("opening a conversation goes there, and leaves the draft behind", async (t) => {
  const { page } = await signedIn(t);
  await page.fill("#text", "half a thought");
  await page.click("[aria-label='Start a conversation']");
  await page.keyboard.type("Q3 planning\n");
  await page.waitForURL("**/c/q3-planning");
  await page.click("#lists >> text=general");
  await page.waitForSelector("#connection.live");
  assert.equal(await page.inputValue("#text"), "half a thought");
});

test("a refusal is shown, and the text is kept", async (t) => {
  const { page, send } = await signedIn(t);
  await send("/stpo now");
  await page.waitForSelector("#problem >> text=Did you mean");
  assert.equal(await page.inputValue("#text"), "/stpo now");
});

test("earlier messages load on request, and nothing overflows a phone", async (t) => {
  const { page, origin, token, messages } = await signedIn(t);
  const texts = Array.from({ length: 130 }, (_, n) => `${n}`.padEnd(80, "w"));
  for (const text of texts) {
    const request = {
      method: "POST",
      headers: { authorization: `Bearer ${token}` },
      body: JSON.stringify({ text }),
    };
    await fetch(`${origin}/api/v1/conversations/general/messages`, request);
  }
  await page.setViewportSize({ width: 360, height: 640 });
  await page.reload();
  assert.deepEqual(await messages(), texts.slice(30));
  await page.click(".earlier");
  await page.waitForSelector(".earlier", { state: "detached" });
  assert.deepEqual(await messages(), texts);
  const size = await page.evaluate(() => [document.body.scrollWidth, document.body.scrollHeight]);
  assert.deepEqual(size, [360, 640]);
});

test("a page whose session is revoked goes to the sign-in notice", async (t) => {
  const { page, room } = await signedIn(t);
  room("send", "/revoke owner");
  await page.waitForSelector("h1:text('Sign in to Room')");
});

test("an invitation's link asks for a name that is free, and keeps it on a second visit", async (t) => {
  const { room, page: host } = await signedIn(t);
  const { url, id } = JSON.parse(room("invite", "--json"));
  const page = await visit(t, url, async (page) => {
    await page.fill("[name=name]", "Owner");
    await page.keyboard.press("Enter");
    await page.waitForSelector("[role=alert] >> text=is taken");
    await page.fill("[name=name]", "Zoë");
    await page.keyboard.press("Enter");
  });
  room("invite", "--revoke", String(id));
  await page.goto(url);
  await page.fill("#text", "Hello from the browser");
  await page.keyboard.press("Enter");
  await host.waitForSelector("#log .message:has-text('Hello from the browser') >> text=zoe");
  assert.equal((await fetch(url)).status, 401);
});
