package weft.runtime;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntFunction;

/** Reads, in order, the fields of the C structs that jni/tasks.cc has written. */
final class Fields {
  private final ByteBuffer bytes;

  Fields(byte[] bytes) {
    this.bytes = ByteBuffer.wrap(bytes).order(ByteOrder.nativeOrder());
  }

  /** It cannot be changed. */
  static <T> List<T> listOf(int count, IntFunction<T> item) {
    List<T> items = new ArrayList<>(count);
    for (int i = 0; i < count; ++i) items.add(item.apply(i));
    return Collections.unmodifiableList(items);
  }

  int nextInt() {
    return bytes.getInt();
  }

  float nextFloat() {
    return bytes.getFloat();
  }

  String nextString() {
    byte[] text = new byte[nextInt()];
    bytes.get(text);
    return new String(text, StandardCharsets.UTF_8);
  }

  <T> List<T> nextList(Function<Fields, T> read) {
    return listOf(nextInt(), i -> read.apply(this));
  }
}
