package weft.runtime;

import java.util.HashSet;
import java.util.Set;
import java.util.function.LongConsumer;
import java.util.function.LongFunction;

/**
 * Owns a pointer of the C API, and frees it once it is closed and nothing is using it. So no order
 * of calls, on any threads, reaches freed memory.
 */
final class Handle {
  private final String kind;
  private final long pointer;
  private final LongConsumer free;
  private final Handle owner;

  // Guarded by this.
  private int users;
  private boolean closed;
  private Set<Handle> parts;

  Handle(String kind, long pointer, LongConsumer free) {
    this(kind, pointer, free, null);
  }

  private Handle(String kind, long pointer, LongConsumer free, Handle owner) {
    this.kind = kind;
    this.pointer = pointer;
    this.free = free;
    this.owner = owner;
  }

  /** A handle on what {@code make} derives from this one. It is closed with this one, or before. */
  Handle newPart(String kind, LongFunction<Long> make, LongConsumer free) {
    Handle part = new Handle(kind, get(make), free, this);
    if (!adopt(part))
      part.close();
    return part;
  }

  <T> T get(LongFunction<T> call) {
    acquire();
    try {
      return call.apply(pointer);
    } finally {
      release();
    }
  }

  void run(LongConsumer call) {
    acquire();
    try {
      call.accept(pointer);
    } finally {
      release();
    }
  }

  /** Gives the pointer, which stays valid until a matching {@link #release}. */
  synchronized long acquire() {
    if (closed)
      throw new IllegalStateException("this " + kind + " is closed" + closedBy());
    ++users;
    return pointer;
  }

  void release() {
    synchronized (this) {
      if (--users > 0 || !closed)
        return;
    }
    free.accept(pointer);
  }

  void close() {
    close(pointer -> {});
  }

  /** The first close runs {@code lastCall}, once no other call can begin. */
  void close(LongConsumer lastCall) {
    Set<Handle> orphans;
    synchronized (this) {
      if (closed)
        return;
      closed = true;
      ++users;
      orphans = parts;
      parts = null;
    }
    try {
      if (owner != null)
        owner.disown(this);
      if (orphans != null)
        orphans.forEach(Handle::close);
      lastCall.accept(pointer);
    } finally {
      release();
    }
  }

  private String closedBy() {
    return owner == null ? "" : ", by itself or with the " + owner.kind + " that it came from";
  }

  private synchronized boolean adopt(Handle part) {
    if (closed)
      return false;
    if (parts == null)
      parts = new HashSet<>();
    return parts.add(part);
  }

  private synchronized void disown(Handle part) {
    if (parts != null)
      parts.remove(part);
  }
}
