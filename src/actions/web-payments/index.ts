import type { Action } from "../define.ts";
import { signMessage } from "./sign-message.ts";

export const webPaymentActions: Action[] = [signMessage];
