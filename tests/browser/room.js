// A real Chromium, and the real `room` program in a scratch home.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before } from "node:test";
import { chromium } from "playwright-core";

const { ROOM_PROGRAM, CHROMIUM } = process.env;
assert(ROOM_PROGRAM && CHROMIUM, "set ROOM_PROGRAM and CHROMIUM, as scripts/test-programs does");

/** The start of a room.toml whose one agent is a `command`, to be given next. */
export const ONLY_WRITER = `
[agents.claude]
enabled = false
[agents.codex]
enabled = false
[agents.writer]
engine = "command"
`;

let browser;
before(async () => {
  browser = await chromium.launch({ executablePath: CHROMIUM, args: ["--disable-quic"] });
});
after(() => browser.close());

/** A new room in a folder with these files, and a page that followed its printed link. */
export async function openRoom(t, files) {
  const cwd = mkdtempSync(join(tmpdir(), "room-browser-"));
  const options = { cwd, env: { PATH: "/usr/bin:/bin", HOME: cwd } };
  const write = (name, text) => writeFileSync(join(cwd, name), text);
  for (const [name, text] of Object.entries(files)) write(name, text);

  let server;
  const start = async (port) => {
    server = spawn(ROOM_PROGRAM, ["serve", "--port", port], options);
    return String(await once(server.stdout, "data")).match(/http:\S+/)[0];
  };
  const kill = () => server.kill("SIGKILL") && once(server, "exit");
  const link = await start("0");
  const { origin, port } = new URL(link);

  const page = await (await browser.newContext()).newPage();
  const errors = [];
  page.on("pageerror", (error) => errors.push(error));
  t.after(async () => {
    await Promise.all([page.context().close(), kill()]);
    rmSync(cwd, { recursive: true });
    assert.deepEqual(errors, []);
  });
  await page.goto(link);
  await page.waitForSelector("#connection.live");
  return {
    page,
    origin,
    write,
    kill,
    restart: () => start(port),
    token: readFileSync(join(cwd, ".room/token"), "utf8").trim(),
    room: (...args) => execFileSync(ROOM_PROGRAM, args, options),
    send: (text) => page.fill("#text", text).then(() => page.keyboard.press("Enter")),
    messages: async () => (await page.locator("#log .message .text").allInnerTexts()).map((it) => it.trim()),
  };
}
