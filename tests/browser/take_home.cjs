// Uses a take-home page in Chromium as a phone would: first the published copy in the folder that is
// named, and then the booth's own page, which that copy links to. It ends by deleting the visit.

const assert = require("node:assert/strict");
const { execSync } = require("node:child_process");
const fs = require("node:fs");
const http = require("node:http");
const path = require("node:path");
const { chromium } = require("playwright-core");

// Only so that a broken page fails instead of hanging.
const TIMEOUT_MS = 600_000;
const MEGABYTE = 1_000_000;
// What each download begins with. An STL has no signature.
const SIGNATURES = { jpg: "\xff\xd8", mp4: "\0\0\0 ftyp", vrm: "glTF", "3mf": "PK", stl: "", gif: "GIF89a", zip: "PK" };

/** A web host that knows nothing of the booth. */
async function serveFolder(folder) {
  const types = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css" };
  const server = http.createServer((request, reply) => {
    const [name] = request.url.split("?");
    const file = path.join(folder, name.endsWith("/") ? "index.html" : path.basename(name));
    reply.setHeader("Content-Type", types[path.extname(file)] ?? "application/octet-stream");
    fs.readFile(file, (error, bytes) => reply.writeHead(error ? 404 : 200).end(bytes));
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  return `http://127.0.0.1:${server.unref().address().port}/booth/token/`;
}

async function seeCharacterMove(page) {
  const viewer = page.locator("model-viewer");
  await viewer.scrollIntoViewIfNeeded();
  await page.waitForFunction(() => document.querySelector("model-viewer").modelIsVisible);
  await page.waitForFunction(() => document.querySelector("model-viewer").currentTime > 0);
  const pictureAt = async (time) => {
    await viewer.evaluate(async (element, time) => {
      element.pause();
      element.currentTime = time;
      for (let frame = 0; frame < 3; frame++) await new Promise(requestAnimationFrame);
    }, time);
    return viewer.evaluate((element) => element.toDataURL());
  };
  assert.notEqual(await pictureAt(0), await pictureAt(0.5), "the character does not move");

  const angle = () => viewer.evaluate((element) => element.getCameraOrbit().theta);
  const [before, box] = [await angle(), await viewer.boundingBox()];
  await page.mouse.move(box.x + 50, box.y + box.height / 2);
  await page.mouse.down();
  await page.mouse.move(box.x + 200, box.y + box.height / 2, { steps: 3 });
  await page.mouse.up();
  await page.waitForFunction((before) => Math.abs(document.querySelector("model-viewer").getCameraOrbit().theta - before) > 0.3, before);
}

async function playClip(page) {
  await page.locator("video").evaluate((video) => video.play());
  await page.waitForFunction(() => document.querySelector("video").currentTime > 0.3);
  const clip = await page.locator("video").evaluate((video) => {
    video.pause();
    return { isUpright: video.videoHeight > video.videoWidth, hasSound: video.webkitAudioDecodedByteCount > 0 };
  });
  assert.deepEqual(clip, { isUpright: true, hasSound: true });
}

async function downloadEverything(page) {
  await page.locator("[data-pending]").first().waitFor({ state: "detached" });
  const links = await page.locator("a[download]").all();
  assert.equal(links.length, 8);
  for (const link of links) {
    const [download] = await Promise.all([page.waitForEvent("download"), link.click()]);
    const [, ending] = download.suggestedFilename().match(/^facebooth-[A-Z0-9]{6}-\w+\.(\w+)$/);
    const bytes = fs.readFileSync(await download.path(), "latin1");
    assert(bytes.length > 10_000 && bytes.startsWith(SIGNATURES[ending]), download.suggestedFilename());
  }
}

async function main() {
  const args = ["--enable-unsafe-swiftshader", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"];
  const browser = await chromium.launch({ executablePath: execSync("command -v chromium").toString().trim(), args });
  const page = await browser.newPage({ viewport: { width: 390, height: 844 }, isMobile: true, hasTouch: true });
  page.setDefaultTimeout(TIMEOUT_MS);
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  page.on("request", (request) => /^(http:\/\/127\.0\.0\.1:|blob:|data:)/.test(request.url()) || faults.push(request.url()));

  await page.goto(await serveFolder(process.argv[2]));
  await seeCharacterMove(page);
  await downloadEverything(page);
  await page.getByText("Delete my data").click();
  const boothUrl = await page.getByText("Open the booth’s page").getAttribute("href");

  await page.goto(boothUrl.replace("#delete", ""), { waitUntil: "networkidle" });
  const firstBytes = await page.evaluate(() => performance.getEntries().reduce((sum, entry) => sum + (entry.transferSize ?? 0), 0));
  console.log(`the page is usable after ${firstBytes} bytes`);
  assert(firstBytes < MEGABYTE);
  assert.equal(await page.locator("img").evaluate((picture) => picture.naturalWidth), 768);
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 390);
  await playClip(page);
  await seeCharacterMove(page);
  assert(fs.statSync(path.join(process.argv[2], "character.glb")).size < 4 * MEGABYTE);
  await downloadEverything(page);

  await page.getByText("Share").first().click();
  await page.getByRole("dialog").getByText("Done").click();
  await page.evaluate(() => {
    window.shared = new Promise((resolve) => (navigator.share = async ({ files }) => resolve(files[0].type)));
  });
  await page.getByText("Share").nth(1).click();
  assert.equal(await page.evaluate(() => window.shared), "video/mp4");
  assert.deepEqual(faults, []);

  await page.getByText("Delete my data").click();
  await page.getByText("Yes, delete").click();
  await page.getByText("are deleted").waitFor();
  assert.equal((await page.goto(boothUrl)).status(), 404);
  await browser.close();
}

main().catch((error) => {
  console.error(error);
  process.exit(1);
});
