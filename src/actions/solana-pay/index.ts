import type { Action } from "../define.ts";
import { checkPayment } from "./check-payment.ts";
import { createPaymentRequest } from "./create-payment-request.ts";

export const solanaPayActions: Action[] = [createPaymentRequest, checkPayment];
