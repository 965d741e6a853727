import type { Action } from "../define.ts";
import { fetchPaid } from "./fetch-paid.ts";
import { payLink } from "./pay-link.ts";
import { signMessage } from "./sign-message.ts";

export const webPaymentActions: Action[] = [fetchPaid, payLink, signMessage];
