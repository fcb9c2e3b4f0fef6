package weft.runtime;

import java.lang.ref.PhantomReference;
import java.lang.ref.ReferenceQueue;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.HashSet;
import java.util.Set;
import java.util.function.LongFunction;

/**
 * Lends Weft's memory to Java as ByteBuffers. A buffer cannot be taken back, so its memory stays
 * until the collector finds it unreachable, along with every slice and view of it.
 */
final class Loans {
  // The collector does not see this memory, so it is asked to run when so much more is on loan.
  private static final long BYTES_BETWEEN_COLLECTIONS = 128 << 20;
  // Stands for the bookkeeping, which is most of what a small tensor costs.
  private static final long LEAST_BYTES = 16 << 10;

  private static final ReferenceQueue<ByteBuffer> unreachable = new ReferenceQueue<>();

  // Guarded by the class.
  private static final Set<Loan> open = new HashSet<>();
  private static long bytesLent;
  private static long leastLentSinceCollection;

  private static final class Loan extends PhantomReference<ByteBuffer> {
    final Handle lender;
    final long bytes;

    Loan(ByteBuffer memory, Handle lender) {
      super(memory, unreachable);
      this.lender = lender;
      bytes = Math.max(memory.capacity(), LEAST_BYTES);
    }
  }

  static {
    Thread thread = new Thread(Loans::takeBackForever, "weft-loans");
    thread.setDaemon(true);
    thread.start();
  }

  /** Gives a read-only buffer on the memory that {@code find} finds in {@code lender}. */
  static ByteBuffer lend(Handle lender, LongFunction<ByteBuffer> find) {
    long pointer = lender.acquire();
    ByteBuffer memory;
    try {
      memory = find.apply(pointer);
    } catch (RuntimeException | Error e) {
      lender.release();
      throw e;
    }
    if (recordAndAskIfDue(new Loan(memory, lender)))
      Runtime.getRuntime().gc();
    return memory.asReadOnlyBuffer().order(ByteOrder.nativeOrder());
  }

  private static synchronized boolean recordAndAskIfDue(Loan loan) {
    open.add(loan);
    bytesLent += loan.bytes;
    if (bytesLent - leastLentSinceCollection < BYTES_BETWEEN_COLLECTIONS)
      return false;
    leastLentSinceCollection = bytesLent;
    return true;
  }

  private static synchronized void forget(Loan loan) {
    open.remove(loan);
    bytesLent -= loan.bytes;
    leastLentSinceCollection = Math.min(leastLentSinceCollection, bytesLent);
  }

  private static void takeBackForever() {
    while (true) {
      try {
        Loan loan = (Loan) unreachable.remove();
        forget(loan);
        loan.lender.release();
      } catch (InterruptedException e) {
        // Nothing else would free the memory, so this thread goes on.
      }
    }
  }

  private Loans() {}
}
