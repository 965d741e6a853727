/** Stand-ins in the actions' examples. The tests put real accounts in their place. */
export const EXAMPLE = {
  recipient: "9WzDXwbBmkg8ZTbNMqUxvQRAyrZzDsGYdLVL9zYtAWWM",
  mint: "7xKXtg2CW87d97TXJSDpbD5jBkheTqA83TZRuJosgAsU",
} as const;
