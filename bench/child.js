// The far end of `startChild`.
process.on("disconnect", () => process.exit());
process.on("message", async ({ moduleUrl, name, args }) => {
  let reply;
  try {
    reply = { result: await (await import(moduleUrl))[name](...args), exitCode: process.exitCode };
  } catch (error) {
    reply = { error };
  }
  // The parent may end this process once it has the reply, so what was printed must be out first.
  process.stdout.write("", () => process.send(reply));
});
