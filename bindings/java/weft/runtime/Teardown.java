package weft.runtime;

import java.util.concurrent.CompletableFuture;
import java.util.function.LongConsumer;

/**
 * Frees a graph or a task. Freeing waits for callbacks, so a callback leaves it to a new thread.
 */
final class Teardown {
  private final LongConsumer free;
  private final CompletableFuture<Void> freed = new CompletableFuture<>();

  Teardown(LongConsumer free) {
    this.free = free;
  }

  void free(long pointer) {
    if (Callbacks.areRunningHere()) {
      Thread closer = new Thread(() -> free(pointer), "weft-closer");
      closer.setDaemon(true);
      closer.start();
      return;
    }
    free.accept(pointer);
    freed.complete(null);
  }

  /** Returns at once inside a callback. */
  void await() {
    if (!Callbacks.areRunningHere())
      freed.join();
  }
}
