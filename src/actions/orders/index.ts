import type { Action } from "../define.ts";
import { cancelOrder } from "./cancel-order.ts";
import { createAlert } from "./create-alert.ts";
import { createOrder } from "./create-order.ts";
import { listOrders } from "./list-orders.ts";
import { schedulePayment } from "./schedule-payment.ts";

export const orderActions: Action[] = [schedulePayment, createOrder, createAlert, listOrders, cancelOrder];
