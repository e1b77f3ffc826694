// Sends the outcome of a page or worker to the test's server.

export const expectsThreads = new URLSearchParams(location.search).has("threads");

export async function report(work) {
  const outcome = await work().catch((error) => ({ error: error.message }));
  await fetch("/report", { method: "POST", body: JSON.stringify(outcome) });
}
