// Stands in for node:events. The command's ranking of coefficients imports it, for printing that the page never does.
export const once = undefined;
