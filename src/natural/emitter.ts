// The common part of Node's EventEmitter. Importing that one would keep the classifier out of browsers.

type Listener<Value> = (value: Value) => unknown;

export class Emitter<Events> {
  private entries: { event: keyof Events; listener: Listener<never>; isOnce: boolean }[] = [];

  on<Event extends keyof Events>(event: Event, listener: Listener<Events[Event]>): this {
    this.entries.push({ event, listener, isOnce: false });
    return this;
  }

  once<Event extends keyof Events>(event: Event, listener: Listener<Events[Event]>): this {
    this.entries.push({ event, listener, isOnce: true });
    return this;
  }

  off<Event extends keyof Events>(event: Event, listener: Listener<Events[Event]>): this {
    const last = this.entries.findLastIndex((entry) => entry.event === event && entry.listener === listener);
    if (last >= 0) this.entries.splice(last, 1);
    return this;
  }

  addListener<Event extends keyof Events>(event: Event, listener: Listener<Events[Event]>): this {
    return this.on(event, listener);
  }

  removeListener<Event extends keyof Events>(event: Event, listener: Listener<Events[Event]>): this {
    return this.off(event, listener);
  }

  removeAllListeners(event?: keyof Events): this {
    this.entries = this.entries.filter((entry) => event !== undefined && entry.event !== event);
    return this;
  }

  listenerCount(event: keyof Events): number {
    return this.entries.filter((entry) => entry.event === event).length;
  }

  emit<Event extends keyof Events>(event: Event, value: Events[Event]): boolean {
    const called = this.entries.filter((entry) => entry.event === event);
    this.entries = this.entries.filter((entry) => entry.event !== event || !entry.isOnce);
    for (const { listener } of called) listener.call(this, value as never);
    return called.length > 0;
  }
}
