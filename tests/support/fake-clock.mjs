// A clock that moves only when a test advances it.

export class FakeClock {
  now = Date.UTC(2026, 0, 1);
  #timers = new Set();

  after(ms, run) {
    const timer = { due: this.now + ms, run };
    this.#timers.add(timer);
    return { cancel: () => void this.#timers.delete(timer) };
  }

  /** Runs the timers that fall due, in order. `settle` waits for the work of each, which may set another. */
  async advance(ms, settle) {
    const end = this.now + ms;
    for (;;) {
      await settle();
      const [timer] = [...this.#timers].filter(({ due }) => due <= end).sort((one, other) => one.due - other.due);
      if (!timer) break;
      this.#timers.delete(timer);
      this.now = Math.max(this.now, timer.due);
      timer.run();
    }
    this.now = end;
  }
}
