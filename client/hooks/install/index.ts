// Editing hosts' settings. A bundle of its own, since few commands do it.
export {};
