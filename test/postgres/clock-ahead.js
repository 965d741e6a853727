// Preloaded into a replica: its clock is further ahead than a reservation's lease is long.
const { now } = Date;
Date.now = () => now() + 20_000;
