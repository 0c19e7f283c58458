// The take-home page works without this. It adds sharing, the 3D view, and files as they are finished.

const POLL_MS = 3000;

// The viewer is larger than all the rest, so it is fetched only when it is scrolled to.
const viewerWatcher = new IntersectionObserver((entries) => {
  if (entries.some((entry) => entry.isIntersecting)) import("./viewer.js");
});

function watchViewer() {
  document.querySelectorAll("model-viewer").forEach((viewer) => viewerWatcher.observe(viewer));
}

// Swaps in each part whose file has come or failed. What is playing is left alone.
async function update() {
  const reply = await fetch(location.pathname, { cache: "no-store" });
  if (reply.status === 404) return location.reload();
  const fresh = new DOMParser().parseFromString(await reply.text(), "text/html");
  for (const part of document.querySelectorAll("[data-state]")) {
    const newer = fresh.getElementById(part.id);
    if (newer && newer.dataset.state !== part.dataset.state) part.replaceWith(newer);
  }
  watchViewer();
}

async function updateWhilePending() {
  while (document.querySelector("[data-pending]")) {
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    // A phone that has left the Wi-Fi keeps what it shows, and asks again.
    if (!document.hidden) await update().catch(() => {});
  }
}

// A browser shares only soon after a tap. A file that came too late for one tap is ready for the next.
const fetchedFiles = new Map();

async function share(link) {
  if (!fetchedFiles.has(link.href)) {
    const reply = await fetch(link.href);
    if (!reply.ok) throw new Error(reply.statusText);
    const blob = await reply.blob();
    fetchedFiles.set(link.href, new File([blob], link.download, { type: blob.type }));
  }
  await navigator.share({ files: [fetchedFiles.get(link.href)] });
}

// Browsers let only an https page share, so on the booth's own network the button says how.
document.addEventListener("click", (event) => {
  const link = event.target.closest("[data-share]")?.parentElement.querySelector("a");
  if (!link) return;
  const explain = () => document.getElementById("share-help").showModal();
  if (!navigator.share) return explain();
  share(link).catch((error) => error.name === "AbortError" || explain());
});

for (const time of document.querySelectorAll("time")) {
  const format = { dateStyle: "long", timeStyle: "short" };
  time.textContent = new Date(time.dateTime).toLocaleString(document.documentElement.lang, format);
}
document.getElementById("delete").open = location.hash === "#delete";
watchViewer();
updateWhilePending();
