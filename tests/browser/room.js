// A real Chromium, and the real `room` program in a scratch home.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { after, before } from "node:test";
import { chromium } from "playwright-core";

const { ROOM_PROGRAM, CHROMIUM } = process.env;
assert(ROOM_PROGRAM && CHROMIUM, "set ROOM_PROGRAM and CHROMIUM, as scripts/test-programs does");

// The system's own git may be too old for jobs.
const PATH = `${dirname(String(execFileSync("sh", ["-c", "command -v git"])))}:/usr/bin:/bin`;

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

/** Follows a link in a browser of its own. `enter` does what it takes to get from there into the room. */
export async function visit(t, link, enter = () => {}) {
  const page = await (await browser.newContext()).newPage();
  const errors = [];
  page.on("pageerror", (error) => errors.push(error));
  t.after(async () => {
    await page.context().close();
    assert.deepEqual(errors, []);
  });
  await page.goto(link);
  await enter(page);
  await page.waitForSelector("#connection.live");
  return page;
}

/** The same in `room demo`. */
export async function openDemo(t) {
  const demo = spawn(ROOM_PROGRAM, ["demo", "--port", "0"], { env: { PATH } });
  t.after(() => demo.kill("SIGINT") && once(demo, "exit"));
  return visit(t, await linkOf(demo));
}

const linkOf = async (server) => String(await once(server.stdout, "data")).match(/http:\S+/)[0];

/**
 * A new room in a folder with these files, and a page that followed its printed link. `prepare` may run programs
 * there first.
 */
export async function openRoom(t, files, prepare = () => {}) {
  const home = mkdtempSync(join(tmpdir(), "room-browser-"));
  const cwd = join(home, "project");
  mkdirSync(cwd);
  const options = { cwd, env: { PATH, HOME: home } };
  const run = (program, ...args) => execFileSync(program, args, options);
  const write = (name, text) => writeFileSync(join(cwd, name), text);
  for (const [name, text] of Object.entries(files)) write(name, text);
  prepare(run);

  let server;
  const start = async (port) => {
    server = spawn(ROOM_PROGRAM, ["serve", "--port", port], options);
    return linkOf(server);
  };
  const kill = () => server.kill("SIGKILL") && once(server, "exit");
  const link = await start("0");
  const { origin, port } = new URL(link);

  t.after(async () => {
    await kill();
    rmSync(home, { recursive: true, maxRetries: 5 });
  });
  const page = await visit(t, link);
  return {
    page,
    run,
    origin,
    write,
    kill,
    restart: () => start(port),
    token: readFileSync(join(cwd, ".room/token"), "utf8").trim(),
    room: (...args) => run(ROOM_PROGRAM, ...args),
    send: (text) => page.fill("#text", text).then(() => page.keyboard.press("Enter")),
    messages: async () => (await page.locator("#log .message .text").allInnerTexts()).map((it) => it.trim()),
  };
}
