export const invocationSettings = {};
