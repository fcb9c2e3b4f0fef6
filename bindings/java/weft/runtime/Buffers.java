package weft.runtime;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** The application's ByteBuffers. */
final class Buffers {
  /** A direct buffer of just the remaining bytes. Only those of a heap buffer are copied. */
  static ByteBuffer toRead(ByteBuffer buffer, ElementType type) {
    requireNativeOrder(buffer, type);
    if (!buffer.hasRemaining() && buffer.position() > 0) {
      throw Native.invalid("the buffer has no bytes after its position; flip() or rewind() it");
    }
    if (buffer.isDirect())
      return buffer.slice();
    return ByteBuffer.allocateDirect(buffer.remaining()).put(buffer.duplicate());
  }

  /** As {@link #toRead}. If the buffer is refused, it runs onRelease before it throws. */
  static ByteBuffer toLend(ByteBuffer buffer, ElementType type, Runnable onRelease) {
    try {
      return toRead(buffer, type);
    } catch (WeftException e) {
      Callbacks.release(onRelease).run();
      throw e;
    }
  }

  static void requireRoom(ByteBuffer destination, ElementType type, long bytes) {
    requireNativeOrder(destination, type);
    if (destination.remaining() < bytes) {
      throw Native.invalid(
          "the copy takes " + bytes + " bytes, but the buffer has " + destination.remaining());
    }
  }

  // Java's default order is not the machine's, and the numbers would silently be wrong.
  private static void requireNativeOrder(ByteBuffer buffer, ElementType type) {
    if (type.bytes() > 1 && buffer.order() != ByteOrder.nativeOrder()) {
      throw Native.invalid("a buffer of " + type + " must have order(ByteOrder.nativeOrder())");
    }
  }

  private Buffers() {}
}
