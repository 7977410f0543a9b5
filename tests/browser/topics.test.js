// Topics and search in a real Chromium. Messages are put in topics by replies and `/move`, never by the ranker.

import assert from "node:assert/strict";
import { test } from "node:test";
import { ONLY_WRITER, openRoom } from "./room.js";

// The writer prints the file `first`, and the file `rest` once a test has written it.
const SETTINGS = `
${ONLY_WRITER}
command = ["sh", "-c", "cat first; until test -e rest; do sleep 0.02; done; cat rest"]
[agents.topics]
enabled = false
engine = "command"
command = ["cat", "summary"]
[topics]
quiet_seconds = 1
`;

/** A room in which the member `ana` has written on two subjects. */
async function withTopics(t) {
  const room = await openRoom(t, { "room.toml": SETTINGS, first: "Thinking aloud" });
  const { page, origin } = room;
  const api = async (token, path, body) => {
    const request = { method: body ? "POST" : "GET", headers: { authorization: `Bearer ${token}` } };
    const answer = await fetch(`${origin}/api/v1/${path}`, { ...request, body: JSON.stringify(body) });
    assert(answer.ok, await answer.clone().text());
    return answer.json();
  };
  const { token } = await api(room.token, "tokens", { name: "ana", role: "member" });
  const say = async (text, parent, as = token) =>
    (await api(as, "conversations/general/messages", { text, parent })).seq;
  const begin = async (text) => {
    const seq = await say(text);
    await say(`/move ${seq}`);
    return { seq, id: (await api(token, `events?after=${seq - 1}&limit=1`)).events[0].topic };
  };
  const [courier, photos] = [await begin("The courier is late"), await begin("The photos are dark")];
  await say("Let's go with bikes.", courier.seq);
  await page.waitForSelector(`#topic-${courier.id} >> text=2 messages`);

  const open = async ({ id }) => {
    await page.click(`#topic-${id}`);
    await page.waitForSelector(`#topic-${id}[aria-current]`);
  };
  const shows = async (expected) => {
    const isShown = (texts) =>
      [...document.querySelectorAll("#log .message .text")].map((it) => it.textContent.trim()).join() ===
      texts;
    // If it never is, the comparison says how.
    await page.waitForFunction(isShown, expected.join(), { timeout: 10000 }).catch(() => {});
    assert.deepEqual(await room.messages(), expected);
  };
  const signInAna = async () => page.goto((await api(token, "links", {})).url);
  return { ...room, say, begin, courier, photos, open, shows, signInAna };
}

const COURIER = ["The courier is late", "Let's go with bikes."];
const focused = (page) => page.evaluate(() => document.activeElement.id);
const top = async (page, seq) => (await page.locator(`#event-${seq}`).boundingBox()).y;

test("a topic filters the chat at an address of its own, and stays live", async (t) => {
  const { page, say, courier, photos, open, shows } = await withTopics(t);
  assert.equal(await page.innerText(`#event-${photos.seq} .filed`), "The photos are dark");
  await open(courier);
  await shows(COURIER);
  await page.waitForSelector("#summary li >> text=bikes");
  await page.waitForSelector("#filter >> text=Decided");

  await say("@writer brighten them", photos.seq);
  await page.waitForSelector("#lists .state.working");
  await say("From Monday", courier.seq);
  await shows([...COURIER, "From Monday"]);
  await say("Or not", photos.seq);
  await page.waitForSelector(`#topic-${photos.id}:first-child >> text=3 messages`);
  assert.equal(await focused(page), `topic-${courier.id}`);
  assert.equal(await page.locator(".turn").count(), 0);

  await page.reload();
  await shows([...COURIER, "From Monday"]);
  assert.equal(await page.locator(".turn").count(), 0);
  await page.click("text=All messages");
  await page.waitForSelector("#turns >> text=Thinking aloud");
  await page.goBack();
  await shows([...COURIER, "From Monday"]);
});

test("what is written in a topic goes there, and calls agents", async (t) => {
  const { page, send, write, courier, open, shows } = await withTopics(t);
  await open(courier);
  await send("@writer the photos are dark");
  await page.waitForSelector("#turns >> text=Thinking aloud");
  write("rest", ", done.");
  await shows([...COURIER, "@writer the photos are dark", "Thinking aloud, done."]);
  await page.setInputFiles("#picker", { name: "a.txt", mimeType: "text/plain", buffer: Buffer.from("a") });
  await send("The photos are dark");
  await page.waitForSelector("#log .file");
});

test("a topic is renamed, and another is merged into it, with nothing typed lost", async (t) => {
  const { page, origin, say, courier, photos, open, shows } = await withTopics(t);
  await page.fill("#text", "half a thought");
  await open(photos);
  await page.click("text=Rename");
  await page.keyboard.type("Pict");
  await say("Too dark", photos.seq);
  await page.waitForSelector(`#topic-${photos.id} >> text=2 messages`);
  await page.keyboard.type("ures\n");
  await page.waitForSelector("#filter >> text=Pictures");

  await open(courier);
  await page.click("text=Merge into…");
  await page.waitForSelector("#targets >> text=Pictures");
  await page.keyboard.type("\nPICT\n");
  await page.waitForURL(`**/c/general?topic=${photos.id}`);
  await shows([COURIER[0], "The photos are dark", COURIER[1], "Too dark"]);
  await page.waitForSelector(`#topic-${courier.id}`, { state: "detached" });
  assert.equal(await page.inputValue("#text"), "half a thought");

  await page.goto(`${origin}/c/general?topic=${courier.id}`);
  await page.click("text=Show all of #general");
  assert.deepEqual(new Set(await page.locator(".filed").allInnerTexts()), new Set(["Pictures"]));
});

test("a message is moved to another topic, or to a new one", async (t) => {
  const { page, courier, photos, open, shows } = await withTopics(t);
  await page.locator("#log .move").last().click();
  await page.click("#targets >> text=The photos are dark");
  await page.waitForSelector("#log .message:has-text('bikes') .filed:text('The photos are dark')");

  await open(photos);
  await page.click(`#event-${photos.seq} .move`);
  await page.click("#targets >> text=A new topic");
  await shows([COURIER[1]]);
  await open(courier);
  await shows([COURIER[0]]);
});

test("search opens an old message, and all that follows can be read, once", async (t) => {
  const { page, token, say, courier, photos, shows, messages } = await withTopics(t);
  const texts = Array.from({ length: 250 }, (_, n) => `Parcel ${n}`);
  const seqs = [];
  // A member may not write this fast.
  for (const text of texts) seqs.push(await say(text, courier.seq, token));

  await page.keyboard.press("Control+k");
  await page.keyboard.type("PÁRCEL\n");
  await page.click("text=Older results");
  await page.waitForURL("**before=*");
  assert.equal(await page.locator(".excerpt").first().innerText(), "Parcel 219");
  for (const [words, answer] of [
    ["zebra", "Nothing matches"],
    ["?!", "Give a word"],
    ["parcel 7", "Parcel 7"],
  ]) {
    await page.fill("#query", words);
    await page.keyboard.press("Enter");
    await page.waitForSelector(`#results >> text=${answer}`);
  }
  assert.deepEqual(await page.locator("mark").allInnerTexts(), ["Parcel", "7"]);
  await page.click(".result");
  await page.waitForSelector(`#event-${seqs[7]}.sought`);
  await page.waitForSelector("#connection.live");
  const where = await top(page, seqs[7]);
  assert(where > 100 && where < 600, `${where}`);

  // Neither a move nor a new message takes the reader away.
  await say(`/move ${photos.seq} ${courier.id}`);
  await page.waitForSelector(`#event-${photos.seq} .filed:text('The courier is late')`);
  await say("The newest", courier.seq);
  await page.waitForSelector("#log .text >> text=The newest");
  assert(Math.abs((await top(page, seqs[7])) - where) < 2);

  for (const next of [150, 249]) {
    await page.click("text=Show later messages");
    await page.waitForSelector(`#event-${seqs[next]}`);
  }
  await shows([COURIER[0], "The photos are dark", COURIER[1], ...texts, "The newest"]);

  await page.click(`#topic-${courier.id}`);
  await page.waitForSelector("#filter >> text=All messages");
  assert.equal((await messages()).length, 100);
  await page.click(".earlier");
  await page.waitForSelector(`#event-${seqs[60]}`);
  await page.click("#summary li >> text=bikes");
  await page.waitForSelector(".sought >> text=bikes");
});

test("older topics are listed on request", async (t) => {
  const { page, begin, photos, open, shows } = await withTopics(t);
  for (let n = 0; n < 29; n++) await begin(`Subject ${n}`);
  await page.waitForSelector("#listed > :first-child >> text=Subject 28");
  await page.click("text=Older topics");
  await page.waitForSelector("text=Latest topics");
  await open(photos);
  await shows(["The photos are dark"]);
  assert.equal(await page.locator("#listed .topic").count(), 1);
});

test("a member asks for written summaries, and the owner's card turns them on", async (t) => {
  const { page, room, courier, open, signInAna } = await withTopics(t);
  await signInAna();
  await open(courier);
  await page.click("text=Ask the owner to turn it on");
  await page.waitForSelector("#log >> text=The owner has been asked");

  await page.goto(String(room("open")).match(/http:\S+/)[0]);
  await open(courier);
  await page.waitForSelector(".offer >> text=costs model calls");
  await page.press(".for-setting textarea", "Control+Enter");
  await page.waitForSelector(".offer", { state: "detached" });
});

test("hostile text stays text, and nothing overflows a phone", async (t) => {
  const { page, origin, write, begin } = await withTopics(t);
  const hostile = `"><img src=x onerror=window.ran=1>${"w".repeat(44)}`;
  const topic = await begin(`Let's go with \`${hostile}\``);
  const points = [{ text: hostile, messages: [topic.seq] }];
  write("summary", JSON.stringify({ title: hostile, summary: hostile, decisions: points, pending: points }));
  const check = async (...places) => {
    for (const place of places)
      assert((await page.locator(place).last().textContent()).includes(hostile), place);
    const found = await page.evaluate(() => [
      window.ran,
      document.querySelectorAll("img[src=x]").length,
      [...document.querySelectorAll("html, header, #scroller, #results, .listing, .about, #filing")]
        .filter((it) => it.scrollWidth > it.clientWidth)
        .map((it) => it.id || it.className || it.tagName),
    ]);
    assert.deepEqual(found, [undefined, 0, []]);
  };
  await (await page.context().newCDPSession(page)).send("Page.setBypassCSP", { enabled: true });
  await page.setViewportSize({ width: 360, height: 640 });
  await page.reload();

  await page.click("header >> text=Topics");
  await page.click(`#topic-${topic.id}`);
  await page.click("text=Turn on written summaries");
  await page.click("header >> text=Topics");
  await page.waitForSelector("#summary .written");
  await check("#summary h3", ".written", "#summary li", `#topic-${topic.id}`, "#filter", "#destination");
  await page.locator("#summary li a").last().click();
  await page.waitForSelector("#topics", { state: "hidden" });

  await page.click("text=All messages");
  await page.locator("#log .message:has-text('bikes') .move").click();
  await page.waitForSelector("#targets >> text=onerror");
  await check(".filed", "#targets");

  await page.goto(`${origin}/search?q=${encodeURIComponent(hostile)}`);
  assert.equal(await page.inputValue("#query"), hostile);
  await check(".excerpt");
  await page.goto(`${origin}/search?q=${encodeURIComponent(`${hostile} zebra`)}`);
  await check(".advice");
});
