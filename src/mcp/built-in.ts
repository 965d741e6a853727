import { catalogue } from "../actions/catalogue.ts";
import { type Listing, listingOf } from "../actions/schemas.ts";

/** The build replaces this module by its value, so that listing the tools loads none of their code. */
export const builtInListings: Listing[] = catalogue.map(listingOf);
