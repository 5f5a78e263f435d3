// Keeps the page up to date, and searches as you type. The server makes all the HTML, and every page works without this.
"use strict";

const search = document.querySelector("input[name=q]");
const offline = document.getElementById("offline");
let latest = 0;

async function load(address, headers) {
  const mine = ++latest;
  const response = await fetch(address, { headers }).catch(() => null);
  offline.hidden = response !== null && response.status !== 403;
  if (!offline.hidden || response.status === 204) return;
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  const next = page.querySelector("main");
  if (mine !== latest || !next) return;
  const open = new Set([...document.querySelectorAll("details[open]")].map((part) => part.dataset.key));
  next.querySelectorAll("details").forEach((part) => (part.open = open.has(part.dataset.key)));
  document.querySelector("main").replaceWith(next);
  document.title = page.title;
}

let typing = null;

async function follow() {
  try {
    // Replacing the page would take away what someone is about to copy.
    if (!document.hidden && !typing && getSelection().isCollapsed) {
      await load(location.href, { "Shown-Version": document.querySelector("main").dataset.version });
    }
  } finally {
    setTimeout(follow, 1000);
  }
}
setTimeout(follow, 1000);

search.addEventListener("input", () => {
  clearTimeout(typing);
  const mine = setTimeout(async () => {
    const searching = location.pathname.endsWith("/search");
    history[searching ? "replaceState" : "pushState"](null, "", "search?" + new URLSearchParams({ q: search.value }));
    await load(location.href, {}).finally(() => (typing = typing === mine ? null : typing));
  }, 120);
  typing = mine;
});

addEventListener("popstate", () => location.reload());

addEventListener("keydown", (event) => {
  if (event.key === "/" && document.activeElement !== search) {
    event.preventDefault();
    search.select();
  }
});

addEventListener("click", async (event) => {
  if (event.target.matches(".command button")) {
    await navigator.clipboard.writeText(event.target.previousSibling.textContent);
    event.target.textContent = "Copied";
  }
});
