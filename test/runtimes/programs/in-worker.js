new Worker(`/plain.js${location.search}`, { type: "module" });
