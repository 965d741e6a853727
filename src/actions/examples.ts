/** Stand-ins in the actions' examples. The tests put real accounts in their place. */
export const EXAMPLE = {
  recipient: "Ecdk8BMvXZJagiFw1PdETaYpBTQTzR4eYApjS1zP3KL6",
  mint: "7xKXtg2CW87d97TXJSDpbD5jBkheTqA83TZRuJosgAsU",
  signature: "62gM7PgiS4wVTbkydeAcfSJNjouJ3hK8ZfYwVGietypqC7GGLUx6K2fCzTbyWdgsAyXTffgrcSKkYLB8FxyehkvT",
  reference: "AAo1sbRDGtiZNnc4HaVwpG6grFgbtyKirG7hWEja81UW",
  pool: "58oQChx4yWmvKdwLLZzBi4ChoCc2fqCUWBkwMihLYQo2",
} as const;
