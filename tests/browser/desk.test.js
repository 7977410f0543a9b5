// Cards, a customer's conversation and the Desk screen in a real Chromium. Run by scripts/test-programs.

import assert from "node:assert/strict";
import { test } from "node:test";
import { ONLY_WRITER, openRoom } from "./room.js";

const DRAFT = "It ships tomorrow.";
const SETTINGS = `
profile = "support"
${ONLY_WRITER}
command = ["sh", "-c", "cat >/dev/null; echo ${DRAFT}"]
tools = ["answers"]
[routes]
customer = "writer"
[desk]
burst_seconds = 0
`;
const ANSWERS = "## Shipping times\nQ: When does my order ship?\nOrders ship the next day.\n";
const PIXEL = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==",
  "base64",
);
/** Longer than the page distrusts a click on a card that has moved. */
const SETTLED_MS = 800;

/** A support room with the customers cleo and dan, and the approver ana. */
async function desk(t, files = {}) {
  const room = await openRoom(t, { "room.toml": SETTINGS, "answers.md": ANSWERS, ...files });
  const tokens = { owner: room.token };
  const api = async (person, path, body, method = body ? "POST" : "GET") => {
    const answer = await fetch(`${room.origin}/api/v1/${path}`, {
      method,
      headers: { authorization: `Bearer ${tokens[person]}` },
      body: body instanceof FormData ? body : JSON.stringify(body),
    });
    assert(answer.ok, await answer.clone().text());
    return answer.json();
  };
  for (const [name, role] of Object.entries({ cleo: "customer", dan: "customer", ana: "approver" })) {
    tokens[name] = (await api("owner", "tokens", { name, role })).token;
  }
  return {
    ...room,
    api,
    visit: (path) =>
      room.page.goto(room.origin + path).then(() => room.page.waitForSelector("#connection.live")),
    /** A customer writes, and the card of this number comes. */
    asks: async (customer, text, card) => {
      await api(customer, `conversations/${customer}/messages`, text instanceof FormData ? text : { text });
      await room.page.waitForSelector(`#card-${card}`);
    },
    press: (selector) => room.page.waitForTimeout(SETTLED_MS).then(() => room.page.click(selector)),
    received: async (customer) => {
      const { events } = await api(customer, "events");
      return events.filter(({ label }) => label === "reply").map(({ text }) => text);
    },
  };
}

test("a draft is edited and approved, and the customer gets exactly that text", async (t) => {
  const { page, asks, press, received } = await desk(t);
  await asks("cleo", "When does my order ship?", 1);
  assert.match(
    await page.innerText("#card-1"),
    /When does my order ship\?.*Shipping times.*Approve and send/s,
  );

  await page.fill("#card-1 textarea", " ");
  await press("#card-1 button:has-text('Send edited text')");
  await page.waitForSelector("#card-1 .problem >> text=The message is empty");

  await page.fill("#card-1 textarea", "It ships\ntoday.");
  await page.keyboard.press("Control+Enter");
  await page.waitForSelector("#card-1", { state: "detached" });
  assert.deepEqual(await received("cleo"), ["It ships\ntoday."]);

  await page.waitForSelector("#card-2 >> text=Any customer may get this");
  await press("#card-2 button:text('Reject')");
  await page.waitForSelector("#approvals", { state: "hidden" });
});

test("a card that is decided elsewhere says by whom and goes, even across a restart", async (t) => {
  const { page, asks, api, kill, restart } = await desk(t);
  await asks("cleo", "Do you sell kites?", 1);
  await page.waitForSelector("#card-1 >> text=No entry of the answer base matches");
  await asks("dan", "Hello?", 2);
  await api("ana", "approvals/1", { verdict: "approved" });
  await page.waitForSelector("#card-1 >> text=Draft 1 was approved by ana");
  assert.equal(await page.locator("#card-1 :is(button, textarea)").count(), 0);
  await page.waitForSelector("#card-1", { state: "detached" });

  await kill();
  await page.context().setOffline(true);
  await restart();
  await api("ana", "approvals/2", { verdict: "rejected" });
  await page.context().setOffline(false);
  await page.waitForSelector("#card-2 >> text=Draft 2 was rejected by ana");
});

test("edited text outlives other cards, a change of page, and its own draft", async (t) => {
  const { page, asks, api, visit, press, received } = await desk(t);
  await asks("dan", "Hello?", 1);
  await asks("cleo", "When?", 2);
  await page.fill("#card-2 textarea", "One");
  await api("ana", "approvals/1", { verdict: "rejected" });
  await asks("dan", "Anyone?", 3);
  await page.keyboard.type(" two");
  await visit("/c/cleo");
  assert.equal(await page.locator(".card").count(), 1);

  await page.focus("#card-2 textarea");
  await page.keyboard.press("Control+End");
  await asks("cleo", "And to where?", 4);
  await page.keyboard.type(" three");
  await page.waitForSelector("#card-2 >> text=the customer wrote again");
  assert.equal(await page.inputValue("#card-4 textarea"), DRAFT);
  await visit("/desk");
  await press("#card-2 button:text('Use it in draft 4')");
  await page.keyboard.press("Control+Enter");
  await page.waitForSelector("#card-4", { state: "detached" });
  assert.deepEqual(await received("cleo"), ["One two three"]);
});

test("no other card comes under the pointer to be approved", async (t) => {
  const { page, asks, api, received } = await desk(t);
  await page.setViewportSize({ width: 1280, height: 1400 });
  await asks("cleo", "Hello?", 1);
  await asks("dan", "Hello?", 2);
  await page.waitForTimeout(SETTLED_MS);
  await page.hover("#card-1 .strong");
  await page.mouse.down();
  await page.mouse.up();
  await page.waitForSelector("#card-1", { state: "detached" });
  await page.mouse.down();
  await page.mouse.up();
  await page.waitForSelector("#card-2 >> text=This card just moved");
  assert.deepEqual([await received("cleo"), await received("dan")], [[DRAFT], []]);

  await asks("cleo", "One more thing", 3);
  const place = await page.locator("#card-3").boundingBox();
  await api("ana", "approvals/2", { verdict: "rejected" });
  await page.waitForSelector("#card-2 >> text=rejected by ana");
  assert.deepEqual(await page.locator("#card-3").boundingBox(), place);
});

test("a note stays with the team, and only a reply reaches the customer", async (t) => {
  const { page, asks, visit, send, received } = await desk(t);
  await asks("cleo", "Hello?", 1);
  await visit("/c/cleo");
  await send("A regular");
  await page.waitForSelector("#log .note >> text=A regular");

  await page.check("text=Reply to customer");
  assert.equal(await page.innerText("#send"), "Send to cleo");
  for (const text of ["@writer shorter, please", " /close"]) {
    await send(text);
    await page.waitForSelector("#problem >> text=Nothing was sent");
    assert.equal(await page.inputValue("#text"), text);
  }
  const tooLong = "long ".repeat(60_000).trim();
  await send(tooLong);
  await page.waitForSelector("#problem >> text=at most");
  assert((await page.inputValue("#text")) === tooLong);

  await send("Hello, Cleo.");
  await page.waitForSelector("#log .sent >> text=Hello, Cleo.");
  await page.reload();
  await send("Answered");
  await page.waitForSelector("#log .note >> text=Answered");
  assert.deepEqual(await received("cleo"), ["Hello, Cleo."]);
});

test("the desk follows who waits, and a customer is taken over and closed", async (t) => {
  const { page, asks, api, visit } = await desk(t);
  await visit("/desk");
  await page.waitForSelector("text=Nobody is waiting");
  await asks("dan", "First", 1);
  await asks("cleo", "Second", 2);
  assert.deepEqual(await page.locator("#waiting .snippet").allInnerTexts(), ["First", "Second"]);
  assert.equal(await page.innerText("#lists .count"), "2");

  const frames = [];
  page.on("websocket", (socket) => socket.on("framereceived", ({ payload }) => frames.push(payload)));
  await visit("/desk");
  await api("ana", "approvals/1", { verdict: "approved" });
  await page.waitForSelector("#figures >> text=100%");
  assert.deepEqual(await page.locator("#waiting .snippet").allInnerTexts(), ["Second"]);
  assert.doesNotMatch(frames.join(), /<textarea/);
  assert(frames.filter((frame) => frame.includes("Second")).length <= 1);

  await page.click("#waiting >> text=Second");
  await page.waitForURL("**/c/cleo");
  await page.click("#case >> text=Take over");
  await page.waitForSelector("#case >> text=Taken by you");
  await page.click("#case >> text=Close");
  await page.waitForSelector("#case >> text=Not waiting");
});

test("files are attached, removed, checked against the limits, and shown", async (t) => {
  const { page } = await desk(t);
  const file = (name, buffer) => ({
    name,
    mimeType: "application/octet-stream",
    buffer: Buffer.from(buffer),
  });
  const files = [file("dot.png", PIXEL), file("list.txt", "milk"), file("wrong.txt", "no")];
  await page.setInputFiles("#picker", [...files, file("huge.bin", Buffer.alloc(20 * 2 ** 20 + 1))]);
  await page.waitForSelector("#problem >> text=Not attached: huge.bin");
  await page.click("[aria-label='Remove wrong.txt']");

  // The first try is stored, but its answer is lost.
  await page.evaluate(() => {
    const real = fetch;
    window.fetch = async (...request) => {
      window.fetch = real;
      await real(...request);
      throw new TypeError("lost");
    };
  });
  await page.click("#send");
  await page.waitForSelector("#problem >> text=will be sent");
  await page.waitForSelector("#problem", { state: "hidden" });
  await page.reload();
  await page.waitForFunction(() => document.querySelector("#log img").naturalWidth === 1);
  assert.deepEqual(await page.locator("#log .file").allTextContents(), ["list.txt4 B"]);
});

test("a customer's words and file names stay text, and go when the customer is forgotten", async (t) => {
  const { page, asks, api, visit } = await desk(t);
  const text = `**bold** [pay](http://127.0.0.1/)\n</textarea><img src=x onerror="window.ran=true">\n${"w".repeat(300)}`;
  const name = `<img src=x onerror=window.ran=true>${"w".repeat(50)}.txt`;
  const message = new FormData();
  message.set("text", text);
  message.set("file", new File(["hello"], name));
  await asks("cleo", message, 1);
  await (await page.context().newCDPSession(page)).send("Page.setBypassCSP", { enabled: true });
  await page.setViewportSize({ width: 360, height: 640 });

  for (const path of ["/desk", "/c/cleo"]) {
    await visit(path);
    assert.deepEqual(new Set(await page.locator(".text.plain").allInnerTexts()), new Set([text]));
    assert.deepEqual(new Set(await page.locator(".file bdi").allInnerTexts()), new Set([name]));
    assert.equal(await page.locator("main :is(img, strong, [href^=http])").count(), 0);
    const overflowing = await page.evaluate(() =>
      [...document.querySelectorAll("html, #desk, #cards, #scroller")].filter((it) => it.scrollWidth > 360),
    );
    assert.deepEqual([overflowing, await page.evaluate(() => window.ran)], [[], undefined]);
  }

  await page.fill("#card-1 textarea", "Dear Cleo");
  await page.fill("#text", "About Cleo");
  await api("owner", "customers/cleo", undefined, "DELETE");
  await page.waitForURL("**/desk");
  assert.doesNotMatch(
    await page.evaluate(() => document.body.innerHTML + JSON.stringify(sessionStorage)),
    /cleo/i,
  );
});

test("the owner signs in with the password", async (t) => {
  const { page } = await desk(t, { ".env": "ROOM_OWNER_PASSWORD='três tigres & 1'\n" });
  await page.click("text=Sign out");
  await page.fill("#password", "tigres");
  await page.keyboard.press("Enter");
  await page.waitForSelector("text=That is not the password");
  await page.fill("#password", "três tigres & 1");
  await page.keyboard.press("Enter");
  await page.waitForSelector("#room[data-you=owner] #connection.live");
});

test("a card hides none of the customer's last words, and counts those before them", async (t) => {
  const { page, asks } = await desk(t);
  await page.setViewportSize({ width: 390, height: 800 });
  for (let number = 1; number <= 12; number++) await asks("cleo", `line ${number}`, number);
  const words = page.locator("#card-12 .words");
  assert.match(await words.innerText(), /2 earlier messages\s+line 3\s.*line 12$/s);
  assert(await words.evaluate((it) => it.scrollHeight <= it.clientHeight));
});
