/** The pages work without it. It counts down, keeps the waiting list fresh, switches whole toolsets and stops a stray click. */
export const SCRIPT = `
function countDown() {
  for (const clock of document.querySelectorAll("[data-until]")) {
    const seconds = Math.max(0, Math.floor((clock.dataset.until - Date.now()) / 1000));
    clock.textContent = Math.floor(seconds / 60) + ":" + String(seconds % 60).padStart(2, "0");
  }
}
countDown();
setInterval(countDown, 1000);

// The tab comes up unasked, perhaps under a click that was meant for another window.
const approve = document.querySelector("[data-deliberate]");
let arming;
function holdBack() {
  approve.disabled = true;
  clearTimeout(arming);
  arming = setTimeout(() => { approve.disabled = false; }, 800);
}
if (approve) {
  holdBack();
  document.addEventListener("visibilitychange", holdBack);
}

for (const all of document.querySelectorAll("[data-all]")) {
  const toolset = all.closest("section");
  const switches = [...toolset.querySelectorAll("[name=on]")];
  const reflect = () => {
    all.checked = switches.every((one) => one.checked);
    all.indeterminate = !all.checked && switches.some((one) => one.checked);
  };
  all.addEventListener("change", () => { for (const one of switches) one.checked = all.checked; });
  toolset.addEventListener("change", reflect);
  all.hidden = false;
  reflect();
}

const waiting = document.getElementById("waiting");
let shown;
async function refresh() {
  const reply = await fetch(waiting.dataset.source).then((response) => response.json()).catch(() => undefined);
  document.getElementById("offline").hidden = !!reply;
  if (reply && waiting.dataset.status && waiting.dataset.status !== reply.status) return location.reload();
  if (reply && reply.list !== shown && !waiting.contains(document.activeElement)) waiting.innerHTML = shown = reply.list;
  setTimeout(refresh, 2000);
}
if (waiting) refresh();
`;
