export type Child = Node | string | false | null | undefined;

export const present = (children: Child[]): (Node | string)[] => children.flatMap((child) => child || []);

/** The only way that a view makes markup. A string becomes a text node, so strangers' text stays text. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className: string,
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...present(children));
  return made;
}
