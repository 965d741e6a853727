/** Stand-ins in the actions' examples. The tests put real accounts in their place. */
export const EXAMPLE = {
  recipient: "Ecdk8BMvXZJagiFw1PdETaYpBTQTzR4eYApjS1zP3KL6",
  mint: "7xKXtg2CW87d97TXJSDpbD5jBkheTqA83TZRuJosgAsU",
} as const;
