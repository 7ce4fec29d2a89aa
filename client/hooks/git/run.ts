// What the git hooks do. A bundle of its own, since few commands are one.
export {};
