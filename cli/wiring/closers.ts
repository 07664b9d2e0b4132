interface Closable {
  close(): unknown;
}

/** Closes things in the reverse of the order that they were opened in. */
export class Closers {
  readonly #open: Closable[] = [];

  add<Thing extends Closable>(thing: Thing): Thing {
    this.#open.push(thing);
    return thing;
  }

  async close(): Promise<void> {
    for (const thing of this.#open.splice(0).reverse()) await thing.close();
  }
}
