import type { ObjectSchema } from "./schemas.ts";

/** `to, amount, token?` */
export function argumentNames({ properties, required }: ObjectSchema): string {
  return Object.keys(properties)
    .map((name) => (required?.includes(name) ? name : `${name}?`))
    .join(", ");
}
