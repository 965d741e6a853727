export function showCountdowns(): void {
  for (const clock of document.querySelectorAll<HTMLElement>("[data-until]")) {
    const seconds = Math.max(0, Math.floor((Number(clock.dataset.until) - Date.now()) / 1000));
    clock.textContent = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
  }
}

export function startCountdowns(): void {
  showCountdowns();
  setInterval(showCountdowns, 1000);
}
