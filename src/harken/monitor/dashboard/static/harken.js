// Keeps a page current, and says so when it cannot. Every page works without it.

const { refresh, everyS } = document.body.dataset;
const everyMs = 1000 * everyS;
const patienceMs = 5000;
const byId = (id) => document.getElementById(id);
let freshAt = Date.now();

/** Changes only what differs, so that focus and a screen reader keep their place. */
function update(old, fresh) {
  if (old.isEqualNode(fresh)) return;
  if (old.nodeName !== fresh.nodeName || old.id !== fresh.id || !old.attributes) {
    old.replaceWith(fresh);
    return;
  }
  for (const name of old.getAttributeNames()) if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of fresh.attributes) old.setAttribute(name, value);
  const children = [...fresh.childNodes];
  if (children.length === old.childNodes.length) {
    [...old.childNodes].forEach((child, place) => update(child, children[place]));
  } else {
    old.replaceChildren(...children);
  }
}

function show(page) {
  const focused = document.activeElement.id;
  const news = [];
  for (const old of document.querySelectorAll("[data-live]")) {
    const fresh = page.getElementById(old.id);
    if (fresh && fresh.dataset.announce !== old.dataset.announce) news.push(fresh.dataset.announce);
    if (fresh) update(old, fresh);
  }
  if (news.length) byId("announcer").textContent = news.join(" ");
  const count = /^(\(\d+\) )?/;
  document.title = refresh === "self" ? page.title : document.title.replace(count, page.title.match(count)[0]);
  if (focused && document.activeElement.id !== focused) byId(focused)?.focus({ preventScroll: true });
  filter();
}

function checkAge() {
  const ageMs = Date.now() - freshAt;
  const isOld = ageMs > everyMs + patienceMs;
  const minutes = Math.floor(ageMs / 60000);
  const age = minutes ? `${minutes} min old` : "out of date";
  const text = isOld ? `No connection to Harken. What you see is ${age}, and alerts will not show here.` : "";
  const notice = byId("lost").firstElementChild;
  if (notice.textContent !== text) notice.textContent = text;
  document.body.classList.toggle("old", isOld);
}

async function keepCurrent() {
  const askedAt = Date.now();
  try {
    const options = { headers: { "X-Refresh": "1" }, signal: AbortSignal.timeout(patienceMs) };
    const response = await fetch(refresh === "self" ? location.href : refresh, options);
    if (response.redirected) {
      // The sign-in has ended.
      location.reload();
    } else if (response.ok) {
      const page = new DOMParser().parseFromString(await response.text(), "text/html");
      // A proxy or a hotel's network may answer in the service's place.
      if (page.getElementById("banners")) {
        show(page);
        freshAt = askedAt;
      }
    }
  } catch {
    // checkAge tells of it.
  }
  checkAge();
  setTimeout(keepCurrent, everyMs);
}

function filter() {
  const wanted = byId("find")?.value.trim().toLowerCase();
  if (wanted === undefined) return;
  for (const card of byId("people").children) {
    card.hidden = !card.querySelector(".title").textContent.toLowerCase().includes(wanted);
  }
}

/** From a day's lanes to that hour, and from an hour's to that stretch. */
function followLane(event) {
  const lane = event.target.closest(".lane");
  if (!lane) return;
  const { startS, endS, address } = lane.parentElement.dataset;
  const box = lane.getBoundingClientRect();
  const timeS = +startS + ((endS - startS) * (event.clientX - box.left)) / box.width;
  if (address) location.assign(address + Math.floor(timeS));
  else [...document.querySelectorAll("#episodes a")].find((link) => link.dataset.endS > timeS)?.click();
}

if (refresh) {
  setTimeout(keepCurrent, everyMs);
  setInterval(checkAge, 1000);
  // A phone that wakes must not show the past as the present, even for a second.
  document.addEventListener("visibilitychange", checkAge);
}
document.addEventListener("click", followLane);
byId("find")?.addEventListener("input", filter);
byId("find")?.parentElement.removeAttribute("hidden");
byId("print")?.addEventListener("click", () => print());
byId("print")?.removeAttribute("hidden");
