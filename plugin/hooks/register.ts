import type { Register } from "claude-code";

export const register: Register = (on) => {
  on("session.compact", (_$, event, next) => next(event));
};
