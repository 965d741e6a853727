function link(all: HTMLInputElement): void {
  const toolset = all.closest("section");
  const switches = [...(toolset?.querySelectorAll<HTMLInputElement>("[name=on]") ?? [])];
  const reflect = (): void => {
    all.checked = switches.every((one) => one.checked);
    all.indeterminate = !all.checked && switches.some((one) => one.checked);
  };
  all.addEventListener("change", () => {
    for (const one of switches) one.checked = all.checked;
  });
  toolset?.addEventListener("change", reflect);
  all.hidden = false;
  reflect();
}

/** The box in a toolset's heading switches all of its tools. */
export function linkToolsets(): void {
  const linkAll = (): void => document.querySelectorAll<HTMLInputElement>("[data-all]").forEach(link);
  linkAll();
  document.addEventListener("redrawn", linkAll);
}
